#include "linking/check.cuh"

// Whoever uses this library defines it.
__device__ int Callback(int x, float y);

__global__ void OpenKernel(int* out) { *out = Callback(3, 4.0f); }
bool CheckOpen() { return Expect("open", OpenKernel, 14); }
