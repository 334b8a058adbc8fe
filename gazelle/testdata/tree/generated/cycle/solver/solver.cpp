#include "solver.h"

#include "../mesh/mesh.cuh"

void solve(int levels) {
  if (levels > 0) refine(levels);
}
