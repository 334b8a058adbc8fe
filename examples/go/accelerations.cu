#include "go/accelerations.h"

#include <algorithm>

#include "common/gpu.h"
#include "particles/forces.cuh"

__global__ void AccelerationKernel(Medium medium, float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = Acceleration(medium, values[i], 0);
}

void Accelerations(float stiffness, float* values, int count) {
  SkipWithoutGpu();
  constexpr int kThreads = 256;
  const DeviceArray<float> device(std::vector<float>(values, values + count));
  AccelerationKernel<<<(count + kThreads - 1) / kThreads, kThreads>>>(Medium{stiffness, 0}, device.data(), count);
  CUDA_CHECK(cudaGetLastError());
  const std::vector<float> result = device.ToHost();
  std::copy(result.begin(), result.end(), values);
}
