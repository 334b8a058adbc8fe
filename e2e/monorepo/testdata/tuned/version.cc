#include <cuda_runtime_api.h>

int main() { return cudaGetErrorName(cudaSuccess)[0] != 'c'; }
