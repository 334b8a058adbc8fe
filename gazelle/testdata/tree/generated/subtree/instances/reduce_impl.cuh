#pragma once
#include "../reduce.h"

template <typename T>
__global__ void sum(T *values) { values[0] += values[1]; }

template <typename T>
void reduce(T *values) { sum<<<1, 1>>>(values); }

#define INSTANTIATE(T) template void reduce<T>(T *)
