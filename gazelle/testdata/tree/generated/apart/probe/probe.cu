#include "probe.h"

#include "field/field.cuh"

__global__ void measure(float *out) { *out = field::permeability * field::Dipole{2}.strength(3); }

void probe(float *out) { measure<<<1, 1>>>(out); }
