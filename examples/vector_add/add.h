#pragma once

#include <vector>

// Adds two vectors of one size on the GPU.
std::vector<float> Add(const std::vector<float>& a, const std::vector<float>& b);
