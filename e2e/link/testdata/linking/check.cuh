#pragma once

#include <cstdio>

// Launches a kernel that writes one number, and says whether that is `want`.
static inline bool Expect(const char* name, void (*kernel)(int*), int want) {
  int* device = nullptr;
  int got = 0;
  cudaMalloc(&device, sizeof got);
  kernel<<<1, 1>>>(device);
  cudaError_t status = cudaMemcpy(&got, device, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(device);
  std::printf("%s: got %d, want %d (status %d)\n", name, got, want, static_cast<int>(status));
  return status == cudaSuccess && got == want;
}
