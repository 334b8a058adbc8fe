__device__ int Scale(int x) { return x; }
