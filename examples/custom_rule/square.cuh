#pragma once

#include "custom_rule/square.h"

template <class T>
__global__ void SquareKernel(T* values) {
  values[threadIdx.x] *= values[threadIdx.x];
}

template <class T>
void Square(T* values, int size) {
  SquareKernel<<<1, size>>>(values);
}
