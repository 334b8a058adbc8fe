#include "linking/base.cuh"
#include "linking/check.cuh"

__device__ int total = 0;
// No kernel uses this, and the host registers it all the same.
__device__ int spare = 0;
__device__ int Scale(int x) { return x * 12345 + 678; }
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
__attribute__((nv_weak))
#else
__attribute__((weak))
#endif
__device__ int Tuning() { return 1; }

__device__ int Tune(int x) { return x * Tuning(); }

__global__ void BaseKernel(int* out) { *out = Negate(Scale(0)); }
bool CheckBase() { return Expect("base", BaseKernel, -678); }
