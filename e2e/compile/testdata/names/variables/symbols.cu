// Every kind of variable that a program registers.
#include "names/names.h"

__device__ float external_variable = 1;
__constant__ float constant_variable[4] = {1, 2, 3, 4};
static __device__ float static_variable = 2;
static __constant__ float static_constant[2] = {5, 6};

namespace {
__device__ float anonymous_variable = 3;
}

// clang has managed variables only for HIP.
#ifdef __NVCC__
__managed__ float managed_variable = 4;
#else
constexpr float managed_variable = 4;
#endif

// In relocatable code, clang exports a static variable only if the host uses it before the device does.
void write_variables() {
  const float value = 7;
  cudaMemcpyToSymbol(external_variable, &value, sizeof value);
  cudaMemcpyToSymbol(constant_variable, &value, sizeof value);
  cudaMemcpyToSymbol(static_variable, &value, sizeof value);
  cudaMemcpyToSymbol(static_constant, &value, sizeof value);
  cudaMemcpyToSymbol(anonymous_variable, &value, sizeof value);
#ifdef __NVCC__
  managed_variable = value;
#endif
}

__device__ float read_variables(int i) {
  return external_variable + constant_variable[i] + static_variable + static_constant[i] + anonymous_variable +
         managed_variable;
}

// The source of the same base name has these two as well.
static __global__ void static_twin(float* x) { *x = read_variables(*x); }

namespace {
__global__ void anonymous_twin(float* x) { *x = 20; }
}  // namespace

void launch_twins(float* x) {
  static_twin<<<1, 1>>>(x);
  anonymous_twin<<<1, 1>>>(x);
}
