#include "prefix.cuh"

static __global__ void Kernel(float* p) { *p = Twice(sinf(*p)) + __half2float(__float2half(threadIdx.x)); }
const char* LaunchFirst(float* p) {
  Kernel<<<dim3(1, 2), 1>>>(p);
  return p ? Located().file : Where<int>(*p > 0);
}
