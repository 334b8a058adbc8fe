#pragma once

#include <vector>

// The product of a rows x inner matrix and an inner x columns matrix.
struct Shape {
  int rows, inner, columns;
};

// Multiplies two row-major matrices on the GPU.
std::vector<float> Multiply(const std::vector<float>& a, const std::vector<float>& b, Shape shape);
