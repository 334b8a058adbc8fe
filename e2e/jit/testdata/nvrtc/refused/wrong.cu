__global__ void Kernel() {
#if __CUDA_ARCH__ >= 900
  missing();
#endif
}
