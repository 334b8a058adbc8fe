// Every kind of kernel whose name two runs of a compiler could spell differently.
#include "names/names.h"

// The source of the same base name has these two as well.
static __global__ void static_twin(float* x) { *x = 1; }

namespace {
__global__ void anonymous_twin(float* x) { *x = 2; }

struct Private {
  float value;
};
}  // namespace

// Fast math changes the sine and the division, and the sixteen live sums need more than 24 registers.
__global__ void external_kernel(float* x, int n) {
  float sums[16] = {};
#pragma unroll 1
  for (int i = 0; i < n; i++) {
#pragma unroll
    for (int j = 0; j < 16; j++) sums[j] += x[i + j] * x[i * j];
  }
#pragma unroll
  for (int j = 0; j < 16; j++) x[j] = sums[j];
  x[n] = sinf(x[n]) / x[n + 1];
}

extern "C" __global__ void unmangled_kernel(float* x) { *x = 3; }

template <class T>
__global__ void template_kernel(T value, float* x) {
  *x = sizeof value;
}

template <class Function>
__global__ void lambda_kernel(Function function, float* x) {
  *x = function(*x);
}

static void launch_from_static_function(float* x) {
  lambda_kernel<<<1, 1>>>([] __device__(float y) { return y * 3; }, x);
}

#ifdef ACROSS_SOURCES
__global__ void calling_kernel(float* x) { *x = read_variables(*x) + external_variable; }
#endif

void launch_kernels(float* x) {
  static_twin<<<1, 1>>>(x);
  anonymous_twin<<<1, 1>>>(x);
  external_kernel<<<dim3(2, 3), 64, 128>>>(x, 4);
  unmangled_kernel<<<1, 1>>>(x);
  template_kernel<<<1, 1>>>(1.0, x);
  template_kernel<<<1, 1>>>(Private{1}, x);
  const float step = x == nullptr ? 1 : 2;
  lambda_kernel<<<1, 1>>>([step] __device__(float y) { return y + step; }, x);
  lambda_kernel<<<1, 1>>>([step] __host__ __device__(float y) { return y - step; }, x);
  launch_from_static_function(x);
#ifdef ACROSS_SOURCES
  calling_kernel<<<1, 1>>>(x);
#endif
}
