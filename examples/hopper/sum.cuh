#pragma once

// Gives every thread of a warp the sum of their values.
__device__ inline float WarpSum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

void SumOnHopper(const float* values, float* sum);
