#pragma once

void launch_kernels(float* x);
void launch_twins(float* x);
void write_variables();

#ifdef ACROSS_SOURCES
extern __device__ float external_variable;
__device__ float read_variables(int i);
#endif
