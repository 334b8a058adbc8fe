__device__ int counter;
__device__ int Bump() { return ++counter; }
