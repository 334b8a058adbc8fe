#include "linking/base.cuh"

__device__ int Tuning() { return 2; }
__device__ int Callback(int x, float y) { return Tune(x + static_cast<int>(y)); }
