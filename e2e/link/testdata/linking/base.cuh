#pragma once

extern __device__ int total;
__device__ int Scale(int x);
// Multiplies by Tuning(), which is weak in base.cu. callback.cu overrides that.
__device__ int Tune(int x);
// Every source that calls this has a copy.
inline __device__ __noinline__ int Negate(int x) { return -x; }
