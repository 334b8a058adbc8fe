__device__ int Two() { return 2; }
