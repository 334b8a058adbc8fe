#include "seed.cuh"

__device__ float Seed(float x) { return sinf(x); }
