#pragma once

// Raises up to 1024 values in device memory to the power N. BUILD.bazel lists the instances that exist.
template <class T, int N>
void Power(T* values, int size);
