// What every example needs in order to check itself.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

// Ends the program with status 77, the usual code for a skipped test, if this machine has no GPU.
void SkipWithoutGpu();

// Ends the program with status 1 if a call to the runtime failed.
#define CUDA_CHECK(call) CheckCudaStatus((call), #call, __FILE__, __LINE__)
void CheckCudaStatus(cudaError_t status, const char* call, const char* file, int line);

// The same numbers in [-1, 1) on every run.
std::vector<float> RandomFloats(std::size_t count, unsigned seed);

// Prints whether the two agree within `tolerance`, and returns the program's exit status.
int CompareWithReference(const std::vector<float>& gpu, const std::vector<float>& cpu, float tolerance);

// An array in device memory.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    CUDA_CHECK(cudaMalloc(reinterpret_cast<void**>(&data_), size * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& host) : DeviceArray(host.size()) {
    CUDA_CHECK(cudaMemcpy(data_, host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }

  // Waits for the kernels that were launched, and so also reports their errors.
  std::vector<T> ToHost() const {
    std::vector<T> host(size_);
    CUDA_CHECK(cudaMemcpy(host.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};
