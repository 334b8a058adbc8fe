#pragma once
#include <cuda_fp16.h>

#include "precompiled/where.h"

template <class T> __device__ T Twice(T x) { return x + x; }
struct Located { const char* file = __FILE__; };

// A second reading of this file would change both.
constexpr int kFirstCount = __COUNTER__;
#ifdef READ_ONCE
#define READ_TWICE
#endif
#define READ_ONCE
