#pragma once
__host__ __device__ inline int Lane() {
#ifdef __CUDA_ARCH__
  return missing_on_device;
#else
  return 0;
#endif
}
