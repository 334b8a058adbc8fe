// It has the prefix only because that is forced in. Which files it reads depends on what the prefix left behind.
#ifdef READ_ONCE
#include "prefix.cuh"
#endif
#if __COUNTER__ == 1 && !defined(READ_TWICE) && defined(CUDART_VERSION)
#include "later.h"
#endif

static __global__ void Kernel(float* p) { *p = Twice(sinf(*p)) * Halve(*p) * kFactor + __half2float(__float2half(threadIdx.x)); }
const char* LaunchSecond(float* p) {
  Kernel<<<dim3(1, 2), 1>>>(p);
  return Located().file;
}
