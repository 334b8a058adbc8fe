#pragma once
#include <cuda_fp16.h>

#include "precompiled/where.h"

template <class T> __device__ T Twice(T x) { return x + x; }
struct Located { const char* file = __FILE__; };
