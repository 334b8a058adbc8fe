// Dynamic parallelism. SPACE and CHECK_NAME differ between the targets that compile this.
#include "linking/check.cuh"

namespace SPACE {
__global__ void Child(int* out) { *out = 9; }
__global__ void Parent(int* out) { Child<<<1, 1>>>(out); }
}  // namespace SPACE

bool CHECK_NAME() { return Expect("nested", SPACE::Parent, 9); }
