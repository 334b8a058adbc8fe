#include <vector>

#include "common/gpu.h"
#include "instances/power.h"

template <class T, int N>
void AppendPowers(const std::vector<T>& values, std::vector<float>& results) {
  const DeviceArray<T> device(values);
  Power<T, N>(device.data(), values.size());
  CUDA_CHECK(cudaGetLastError());
  for (T value : device.ToHost()) results.push_back(value);
}

int main() {
  SkipWithoutGpu();
  std::vector<float> results;
  AppendPowers<float, 2>({-1.5f}, results);
  AppendPowers<float, 3>({0.5f, -2}, results);
  AppendPowers<int, 2>({3}, results);
  return CompareWithReference(results, {2.25f, 0.125f, -8, 9}, 0);
}
