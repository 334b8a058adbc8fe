#include "right.h"

#include "counter.cuh"

__global__ void right() { next(); }

void go_right() { right<<<1, 1>>>(); }
