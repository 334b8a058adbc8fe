#include "mesh.cuh"

#include "generated/cycle/solver/solver.h"

__global__ void split(float) {}

void refine(int levels) {
  split<<<1, 1>>>(kTolerance);
  solve(levels - 1);
}
