// The program chooses the fragment that defines this.
__device__ float Operation(float x);

extern "C" __global__ void Apply(float* values) { values[threadIdx.x] = Operation(values[threadIdx.x]); }
