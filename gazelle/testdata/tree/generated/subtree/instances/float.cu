#include "reduce_impl.cuh"

INSTANTIATE(float);
