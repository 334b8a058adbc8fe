#include "hopper/sum.h"

#include "common/gpu.h"
#include "hopper/sum.cuh"

__global__ void FallbackKernel(const float* values, float* sum) {
  const float total = WarpSum(values[threadIdx.x]);
  if (threadIdx.x == 0) *sum = total;
}

void Sum(const float* values, float* sum) {
#ifdef HAS_HOPPER_KERNEL
  int device = 0, major = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  // Code for sm_90a does not run on newer GPUs either.
  if (major == 9) return SumOnHopper(values, sum);
#endif
  FallbackKernel<<<1, 32>>>(values, sum);
}
