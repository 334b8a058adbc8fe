#include <cstdio>
#include <new>
#include <string>
#include <typeinfo>

__device__ int Twice(int x);
__global__ void Kernel(int* p) { new (p) int(Twice(*p)); }

int main() {
  Kernel<<<1, 1>>>(nullptr);
  std::puts(std::string(typeid(std::string).name()).c_str());
}
