#include "hopper/sum.cuh"

__global__ void HopperKernel(const float* values, float* sum) {
  const float total = WarpSum(values[threadIdx.x]);
  // The hardware picks the thread that writes. Older GPUs lack this instruction, and ptxas refuses it for them.
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  if (elected) *sum = total;
}

void SumOnHopper(const float* values, float* sum) { HopperKernel<<<1, 32>>>(values, sum); }
