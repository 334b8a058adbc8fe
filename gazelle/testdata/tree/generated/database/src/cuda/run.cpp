#include <run.h>

__global__ void fill(int *x) { *x = 1; }

const char *run() {
  fill<<<1, 1>>>(nullptr);
  return BACKEND;
}
