__global__ void kernel(int* out) {
#if __CUDA_ARCH__ == 800
  *out = undeclared_on_device;
#endif
}
