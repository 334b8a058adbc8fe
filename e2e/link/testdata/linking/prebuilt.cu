// Compiled by plain nvcc, as a vendor's library is.
#include "linking/check.cuh"

__device__ int Callback(int x, float y) { return (x + static_cast<int>(y)) * 2; }

__global__ void PrebuiltKernel(int* out) { *out = Callback(1, 1.0f); }
bool CheckPrebuilt() { return Expect("prebuilt", PrebuiltKernel, 4); }
