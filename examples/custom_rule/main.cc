#include <vector>

#include "common/gpu.h"
#include "custom_rule/square.h"

template <class T>
void AppendSquares(const std::vector<T>& values, std::vector<float>& results) {
  const DeviceArray<T> device(values);
  Square(device.data(), values.size());
  CUDA_CHECK(cudaGetLastError());
  for (T value : device.ToHost()) results.push_back(value);
}

int main() {
  SkipWithoutGpu();
  std::vector<float> results;
  AppendSquares<float>({0.5f, -1.5f}, results);
  AppendSquares<int>({3, -4}, results);
  return CompareWithReference(results, {0.25f, 2.25f, 9, 16}, 0);
}
