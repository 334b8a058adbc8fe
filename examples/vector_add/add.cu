#include "vector_add/add.h"

#include "common/gpu.h"

__global__ void AddKernel(const float* a, const float* b, float* sum, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) sum[i] = a[i] + b[i];
}

std::vector<float> Add(const std::vector<float>& a, const std::vector<float>& b) {
  constexpr int kThreads = 256;
  const int size = a.size();
  const DeviceArray<float> device_a(a), device_b(b), sum(size);
  AddKernel<<<(size + kThreads - 1) / kThreads, kThreads>>>(device_a.data(), device_b.data(), sum.data(), size);
  CUDA_CHECK(cudaGetLastError());
  return sum.ToHost();
}
