#include "interop/middle.h"

__global__ void kernel(int* out) { *out = FROM_BELOW + FROM_MIDDLE + ONLY_IN_MIDDLE; }

int middle() {
  kernel<<<1, 1>>>(nullptr);
  return below() + FROM_BELOW + FROM_MIDDLE + ONLY_IN_MIDDLE;
}
