__device__ inline int lane() { return threadIdx.x % 32; }
