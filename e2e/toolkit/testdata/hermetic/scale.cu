__device__ int Scale(int value) { return 3 * value; }
