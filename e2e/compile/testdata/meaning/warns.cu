#include "warns.cuh"
#if defined(__CUDA_ARCH__) && ONLY_ON_DEVICE
#endif
__global__ void Warns(int* p) { int unused; NARROW(*p); }
