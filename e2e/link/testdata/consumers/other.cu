__device__ int Bump();
__global__ void Other() { Bump(); }
