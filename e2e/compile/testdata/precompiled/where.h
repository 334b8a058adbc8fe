// This is found through "-iquote .", and so has "./" in its name.
#pragma once

__device__ inline float Halve(float x) { return x / 2; }

template <class T>
const char* Where(bool builtin) {
  return builtin ? __builtin_FILE() : __FILE__;
}
