#pragma once
#include "acme/plain.cuh"

static_assert(FROM_A_DEPENDENCY == 1, "");

__device__ inline float Norm(float2 v) { return sqrtf(v.x * v.x + v.y * v.y); }
__device__ inline double Norm(double2 v) { return sqrt(v.x * v.x + v.y * v.y); }
