#include <cuda_runtime.h>

#include "scene.h"

int main() { return triangle_count() == 12 && cudaDeviceSynchronize() == cudaSuccess ? 0 : 1; }
