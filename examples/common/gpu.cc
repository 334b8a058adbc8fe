#include "common/gpu.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

void SkipWithoutGpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    std::printf("SKIPPED: no GPU is usable here (%s)\n", cudaGetErrorName(status));
    std::exit(77);
  }
  CUDA_CHECK(status);
}

void CheckCudaStatus(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  std::printf("FAILED: %s:%d: %s: %s\n", file, line, call, cudaGetErrorString(status));
  std::exit(1);
}

std::vector<float> RandomFloats(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> distribution(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = distribution(generator);
  return values;
}

int CompareWithReference(const std::vector<float>& gpu, const std::vector<float>& cpu, float tolerance) {
  if (gpu.size() != cpu.size()) {
    std::printf("FAILED: the GPU gave %zu values and the CPU %zu\n", gpu.size(), cpu.size());
    return 1;
  }
  for (std::size_t i = 0; i < gpu.size(); i++) {
    // Negated, so that a NaN fails.
    if (!(std::fabs(gpu[i] - cpu[i]) <= tolerance)) {
      std::printf("FAILED: value %zu is %g on the GPU and %g on the CPU\n", i, gpu[i], cpu[i]);
      return 1;
    }
  }
  std::printf("PASSED: %zu values agree with the CPU\n", gpu.size());
  return 0;
}
