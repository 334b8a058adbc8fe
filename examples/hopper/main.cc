#include <numeric>
#include <vector>

#include "common/gpu.h"
#include "hopper/sum.h"

int main() {
  SkipWithoutGpu();
  const std::vector<float> values = RandomFloats(32, 1);
  const DeviceArray<float> device_values(values), sum(1);
  Sum(device_values.data(), sum.data());
  CUDA_CHECK(cudaGetLastError());
  return CompareWithReference(sum.ToHost(), {std::accumulate(values.begin(), values.end(), 0.0f)}, 1e-5f);
}
