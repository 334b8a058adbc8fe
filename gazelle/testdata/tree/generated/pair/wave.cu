#include "wave.cuh"

template <int Order>
__global__ void wave(float *out) { *out = Order; }

template __global__ void wave<2>(float *);
