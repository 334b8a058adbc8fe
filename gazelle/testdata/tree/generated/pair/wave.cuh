#pragma once
template <int Order>
__global__ void wave(float *out);
