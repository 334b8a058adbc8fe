// A whole-program library that nothing refers to: only alwayslink brings it in.
#include "linking/check.cuh"

__global__ void WholeKernel(int* out) { *out = 7; }
extern bool (*whole_program_check)();
__attribute__((constructor)) static void Install() {
  whole_program_check = [] { return Expect("whole", WholeKernel, 7); };
}
