#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <vector>

#include "common/gpu.h"

int main() {
  SkipWithoutGpu();
  std::vector<float> keys = RandomFloats(1 << 18, 1);

  thrust::device_vector<float> device_keys(keys.begin(), keys.end());
  thrust::sort(device_keys.begin(), device_keys.end());
  std::vector<float> sorted(keys.size());
  thrust::copy(device_keys.begin(), device_keys.end(), sorted.begin());

  std::sort(keys.begin(), keys.end());
  return CompareWithReference(sorted, keys, 0);
}
