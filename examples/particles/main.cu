// A kernel here calls a device function in one library, which calls one in another.
#include <vector>

#include "common/gpu.h"
#include "particles/forces.cuh"
#include "particles/integrator.cuh"

constexpr int kBlocks = 16, kThreads = 128, kParticles = kBlocks * kThreads;
constexpr int kSteps = 200;
constexpr float kStepSeconds = 0.01f;

__global__ void Simulate(float* positions, float* velocities) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < kSteps; step++) Advance(positions[i], velocities[i], kStepSeconds);
}

int main() {
  SkipWithoutGpu();
  const Medium medium = {4, 0.3f};
  std::vector<float> positions = RandomFloats(kParticles, 1), velocities = RandomFloats(kParticles, 2);

  const DeviceArray<float> device_positions(positions), device_velocities(velocities);
  CUDA_CHECK(cudaMemcpyToSymbol(device_medium, &medium, sizeof medium));
  Simulate<<<kBlocks, kThreads>>>(device_positions.data(), device_velocities.data());
  CUDA_CHECK(cudaGetLastError());

  for (int i = 0; i < kParticles; i++) {
    for (int step = 0; step < kSteps; step++) {
      velocities[i] += Acceleration(medium, positions[i], velocities[i]) * kStepSeconds;
      positions[i] += velocities[i] * kStepSeconds;
    }
  }
  // The GPU fuses multiplications with additions, and so rounds differently.
  return CompareWithReference(device_positions.ToHost(), positions, 1e-4f);
}
