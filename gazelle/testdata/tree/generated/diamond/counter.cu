#include "counter.cuh"

__device__ int count;

__device__ int next() { return ++count; }
