// Plain C++ that calls a CUDA library.
#include <vector>

#include "common/gpu.h"
#include "vector_add/add.h"

int main() {
  SkipWithoutGpu();
  constexpr int kSize = 100003;  // Not a multiple of the block size.
  const std::vector<float> a = RandomFloats(kSize, 1), b = RandomFloats(kSize, 2);
  std::vector<float> reference(kSize);
  for (int i = 0; i < kSize; i++) reference[i] = a[i] + b[i];
  return CompareWithReference(Add(a, b), reference, 0);
}
