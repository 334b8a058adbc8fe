#include "left.h"

#include "counter.cuh"

__global__ void left() { next(); }

void go_left() { left<<<1, 1>>>(); }
