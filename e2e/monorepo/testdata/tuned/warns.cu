#warning "from every side"
#if __CUDA_ARCH__ == 900
#warning "from one arch"
#endif

[[deprecated("from the front end")]] __device__ inline int Old() { return 1; }

#ifdef TUNED
__global__ void Tuned() {}
#endif
__global__ void Warns(int* p) { *p = Old(); }
