#include "../library.h"

__global__ void add() {}

TORCH_LIBRARY(cuda_add);
