// Runs the checks that CHECKS lists. With an argument it only launches them, as suits a runtime that runs no kernel.
#include <cuda_runtime_api.h>

#include <cstdio>

#define CHECK(name) bool Check##name();
CHECKS
#undef CHECK

int main(int argc, char**) {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("SKIPPED: no GPU is usable here");
    return 77;
  }
  int failures = 0;
#define CHECK(name) failures += !Check##name();
  CHECKS
  return argc == 1 && failures > 0;
}
