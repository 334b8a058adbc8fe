// One source in two targets: SIDE is Left or Right.
#include "linking/base.cuh"
#include "linking/check.cuh"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

__device__ int JOIN(Add, SIDE)() { return total += Negate(-AMOUNT); }

static __global__ void SideKernel(int* out) { *out = Scale(AMOUNT); }
bool JOIN(Check, SIDE)() { return Expect("side", SideKernel, AMOUNT * 12345 + 678); }
