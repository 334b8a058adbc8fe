#include "linking/base.cuh"
#include "linking/check.cuh"

__device__ int AddLeft();
__device__ int AddRight();

// With two copies of `total`, the sum would come out short.
__global__ void TopKernel(int* out) {
  AddLeft();
  AddRight();
  *out = total;
}

bool CheckTop() {
  int start = 100;
  cudaMemcpyToSymbol(total, &start, sizeof start);
  return Expect("top", TopKernel, 103);
}
