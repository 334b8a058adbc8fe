#include "jit/run.h"

#include <fstream>

#include "common/gpu.h"

std::string ArchOption(char** argv) {
  if (!argv[1]) SkipWithoutGpu();
  cudaDeviceProp gpu;
  return "-arch=sm_" + std::to_string(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess ? gpu.major * 10 + gpu.minor : 80);
}

std::vector<float> Run(const std::string& cubin, const char* kernel, const std::vector<float>& values, char** argv) {
  if (argv[1]) std::ofstream(argv[1], std::ios::binary) << cubin;
  SkipWithoutGpu();
  const DeviceArray<float> on_device(values);
  cudaLibrary_t library;
  cudaKernel_t function;
  CUDA_CHECK(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDA_CHECK(cudaLibraryGetKernel(&function, library, kernel));
  float* data = on_device.data();
  void* arguments[] = {&data};
  CUDA_CHECK(cudaLaunchKernel(function, dim3(1), dim3(values.size()), arguments, 0, nullptr));
  return on_device.ToHost();
}
