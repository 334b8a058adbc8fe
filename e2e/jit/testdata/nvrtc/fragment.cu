__device__ float Operation(float x) { return 3 * x; }
