#include <cuda_runtime.h>

#include <cassert>
#include <cmath>
#include <cstdio>

#include "editors/overloads.cuh"
#include "editors/twice.hpp"

static_assert(LOCAL == 1 && FROM_XCOMPILER == 1 && __cplusplus >= 202002L);

template <class T>
__global__ void __launch_bounds__(64) Sum(const T* in, float* out) {
  __shared__ float partial[64];
  partial[threadIdx.x] = Twice(Norm(in[blockIdx.x * blockDim.x + Lane()]));
  __syncthreads();
  assert(partial[0] >= 0);
  printf("%f\n", std::exp(partial[0]) + std::sin(1.0 * min(Lane(), 3)));
  atomicAdd(out, __shfl_down_sync(~0u, partial[threadIdx.x], 1));
}

int main() {
  float2* in;
  float* out;
  cudaMalloc(&in, 64 * sizeof(*in));
  cudaMalloc(&out, sizeof(*out));
  Sum<<<dim3(1), 64>>>(in, out);
  printf("%f\n", sqrt(Twice(2.0)));
  return cudaDeviceSynchronize() != cudaSuccess;
}
