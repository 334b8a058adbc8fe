__device__ int One();
__device__ int Two();
__global__ void Sum(int* out) { *out = One() + Two(); }
int main() { Sum<<<1, 1>>>(nullptr); }
