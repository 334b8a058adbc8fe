#include <stdio.h>

#ifdef SEPARATE
__device__ int Scale(int value);
#else
static __device__ int Scale(int value) { return 3 * value; }
#endif

// Vendor tools name these after a directory or a process.
namespace {
__device__ int total;
__global__ void Accumulate(int value) { total += Scale(value); }
}  // namespace

int main(int argc, char** argv) {
  Accumulate<<<1, 1>>>(argc);
  printf("runtime %d in %s\n", CUDART_VERSION, argv[0]);
}
