__device__ int Bump();
__global__ void Top() { Bump(); }
void RunTop() { Top<<<1, 1>>>(); }
