// Calls a device function that is written in PTX, and launches a kernel that a generator wrote.
#include <vector>

#include "common/gpu.h"
#include "generated_ptx/add_up.h"

extern "C" __device__ unsigned Square(unsigned x);

__global__ void Squares(unsigned* values) { values[threadIdx.x] = Square(threadIdx.x); }

int main() {
  SkipWithoutGpu();
  constexpr unsigned kWarp = 32;
  const DeviceArray<unsigned> values(kWarp), total(std::vector<unsigned>{0});
  Squares<<<1, kWarp>>>(values.data());
  CUDA_CHECK(cudaGetLastError());

  cudaLibrary_t library;
  cudaKernel_t add_up;
  CUDA_CHECK(cudaLibraryLoadData(&library, kAddUp, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDA_CHECK(cudaLibraryGetKernel(&add_up, library, "AddUp"));
  unsigned *from = values.data(), *to = total.data();
  void* arguments[] = {&from, &to};
  CUDA_CHECK(cudaLaunchKernel(static_cast<const void*>(add_up), 1, kWarp, arguments, 0, nullptr));

  float reference = 0;
  for (unsigned i = 0; i < kWarp; i++) reference += i * i;
  return CompareWithReference({static_cast<float>(total.ToHost()[0])}, {reference}, 0);
}
