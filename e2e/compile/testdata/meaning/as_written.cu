#include "once.cuh"
#include "meaning/once.cuh"
#include <nine.h>

static_assert(SCALE == 7 && SEVEN == 7 && NINE == 9, "options");
__global__ void Kernel(Once*) {}
