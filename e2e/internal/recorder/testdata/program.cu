#include <cstdio>

__constant__ int table[4];
__managed__ int counter;

__global__ void kernel(int* out) { *out = table[counter]; }

void not_a_kernel() {}
int not_a_variable;

// With an argument, the program also uses two addresses that it never registered.
int main(int argc, char**) {
  int in = 42, out = 0;
  counter = 1;
  cudaMemcpyToSymbol(table, &in, sizeof in, sizeof in);
  cudaMemcpyFromSymbolAsync(&out, table, sizeof out, sizeof out);
  kernel<<<dim3(2, 3, 4), 64, 128>>>(nullptr);
  if (argc > 1) {
    cudaMemcpyToSymbol(not_a_variable, &in, sizeof in);
    cudaLaunchKernel((void*)not_a_kernel, 1, 1, nullptr, 0, nullptr);
  }
  printf("%d\n", out);
  return cudaGetLastError();
}
