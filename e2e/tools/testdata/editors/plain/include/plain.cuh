#pragma once
__device__ inline int Lane() { return threadIdx.x % warpSize; }
