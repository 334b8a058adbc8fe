#include "matmul/matmul.h"

#include <vector>

#include "common/gpu.h"

int main() {
  SkipWithoutGpu();
  const Shape shape = {123, 77, 201};  // No side is a multiple of the tile.
  const std::vector<float> a = RandomFloats(shape.rows * shape.inner, 1);
  const std::vector<float> b = RandomFloats(shape.inner * shape.columns, 2);

  std::vector<float> reference(shape.rows * shape.columns);
  for (int row = 0; row < shape.rows; row++) {
    for (int column = 0; column < shape.columns; column++) {
      double sum = 0;
      for (int k = 0; k < shape.inner; k++) sum += double{a[row * shape.inner + k]} * b[k * shape.columns + column];
      reference[row * shape.columns + column] = sum;
    }
  }
  return CompareWithReference(Multiply(a, b, shape), reference, 1e-4f);
}
