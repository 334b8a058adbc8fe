#pragma once

// Squares up to 1024 values in device memory. BUILD.bazel lists the types that it exists for.
template <class T>
void Square(T* values, int size);
