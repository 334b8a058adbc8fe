#pragma once
__host__ __device__ inline int Core() {
#ifdef __CUDA_ARCH__
  return 0;
#else
  return missing_on_host;
#endif
}
