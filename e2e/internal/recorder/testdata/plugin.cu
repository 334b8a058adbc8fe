__global__ void child(int* out) { *out = 1; }
__global__ void parent(int* out) { child<<<1, 1>>>(out); }

extern "C" void launch() { parent<<<1, 1>>>(nullptr); }
