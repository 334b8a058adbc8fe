#ifndef INSTANCES_POWER_CUH_
#define INSTANCES_POWER_CUH_

#include "instances/power.h"

template <class T, int N>
__global__ void PowerKernel(T* values) {
  T product = 1;
  for (int i = 0; i < N; i++) product *= values[threadIdx.x];
  values[threadIdx.x] = product;
}

template <class T, int N>
void Power(T* values, int size) {
  PowerKernel<T, N><<<1, size>>>(values);
}

#endif  // INSTANCES_POWER_CUH_
