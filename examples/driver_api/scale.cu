// The driver finds a kernel by its name, which extern "C" keeps plain.
extern "C" __global__ void Scale(float* values, float factor) { values[threadIdx.x] *= factor; }
