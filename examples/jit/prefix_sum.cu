#include <cub/block/block_scan.cuh>

// The program knows the block's size only when it runs.
#ifndef BLOCK_SIZE
#define BLOCK_SIZE 32
#endif

extern "C" __global__ void PrefixSum(float* values) {
  using Scan = cub::BlockScan<float, BLOCK_SIZE>;
  __shared__ Scan::TempStorage storage;
  float value = values[threadIdx.x];
  Scan(storage).InclusiveSum(value, value);
  values[threadIdx.x] = value;
}
