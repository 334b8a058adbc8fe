template <class T> __global__ void Store(T* p) { *p = 1; }
__global__ void Plain() {}
__device__ int variable;

static int Call(int (*function)()) { return function(); }

int main() {
  Store<int><<<1, 1>>>(nullptr);
  Plain<<<1, 1>>>();
  return Call([] { return 0; });
}
