struct InCuda { int width; } in_cuda;

int Sign(int x) {
  if (x < 0)
    return -1;
  return 1 + in_cuda.width;
}

__global__ void Kernel(int* p) { *p = 1; }
