// Loads a module with the driver API, and runs its kernel on memory that the runtime API filled.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "common/gpu.h"
#include "driver_api/scale_module.h"

// A program that depends on @cuda//:cuda calls the driver directly, but cannot start where there is none.
// This one must start anywhere in order to say that it was skipped, so it asks the runtime for each function.
template <class Function, class... Args>
void CallDriver(const char* name, Args... args) {
  void* function = nullptr;
  CUDA_CHECK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  const CUresult result = function ? reinterpret_cast<Function*>(function)(args...) : CUDA_ERROR_NOT_FOUND;
  if (result == CUDA_SUCCESS) return;
  std::printf("FAILED: %s returned %d\n", name, result);
  std::exit(1);
}
#define DRIVER(function, ...) CallDriver<decltype(function)>(#function, __VA_ARGS__)

__global__ void Count(float* values) { values[threadIdx.x] = threadIdx.x; }

int main() {
  SkipWithoutGpu();
  constexpr int kSize = 256;
  const DeviceArray<float> values(kSize);  // This also makes the context that both APIs use.
  Count<<<1, kSize>>>(values.data());
  CUDA_CHECK(cudaGetLastError());

  CUmodule module;
  CUfunction scale;
  DRIVER(cuModuleLoadData, &module, kScaleModule);
  DRIVER(cuModuleGetFunction, &scale, module, "Scale");
  float* data = values.data();
  float factor = 1.5f;
  void* arguments[] = {&data, &factor};
  DRIVER(cuLaunchKernel, scale, 1, 1, 1, kSize, 1, 1, 0, nullptr, arguments, nullptr);
  const std::vector<float> scaled = values.ToHost();
  DRIVER(cuModuleUnload, module);

  std::vector<float> reference(kSize);
  for (int i = 0; i < kSize; i++) reference[i] = i * factor;
  return CompareWithReference(scaled, reference, 0);
}
