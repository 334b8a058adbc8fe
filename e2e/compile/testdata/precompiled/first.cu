#include "prefix.cuh"

static __global__ void Kernel(float* p) { *p = Twice(sinf(*p)) + std::max(1, int(*p)) + __half2float(__float2half(threadIdx.x)); }
const char* LaunchFirst(float* p) {
  Kernel<<<dim3(1, 2), 1>>>(p);
  return p ? Located().file : Where<int>(*p > 0);
}

// The wrapper has already asked for the templates behind these.
double Special(float x) { return std::riemann_zetaf(x) + std::cyl_bessel_jl(1, x) + std::max(1, int(x)); }
