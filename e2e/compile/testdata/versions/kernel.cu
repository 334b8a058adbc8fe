__global__ void Kernel(int* out) { *out = 1; }
