__device__ int One() { return 1; }
