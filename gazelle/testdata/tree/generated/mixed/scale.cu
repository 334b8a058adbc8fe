#include "scale.h"
#include "units.h"

__global__ void scale(float *values, float factor) { values[threadIdx.x] *= factor; }

void scale_on_device(float *values, int count) { scale<<<1, count>>>(values, inches_per_metre()); }
