#pragma once
template <class T>
__host__ __device__ T Twice(T value) { return value + value; }
