extern "C" __device__ int Value();

extern "C" __global__ void Kernel(int* out) { *out = Value(); }

int main() { Kernel<<<1, 1>>>(nullptr); }
