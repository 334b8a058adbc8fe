// Device code that launches a kernel of another source, and that allocates.
#include <new>

#include "linking/check.cuh"

namespace one {
__global__ void Child(int* out);
}

__global__ void FarParent(int* out) { one::Child<<<1, 1>>>(out); }
bool CheckFar() { return Expect("far", FarParent, 9); }

// clang refuses this one.
#ifdef __NVCC__
__global__ void TailParent(int* out) {
  one::Child<<<1, 1, 0, cudaStreamTailLaunch>>>(out);
  *out = 1;
}
bool CheckTail() { return Expect("tail", TailParent, 9); }
#endif

__global__ void Heap(int* out) {
  int* volatile number = new int(6);
  *out = *number;
  delete number;
}
bool CheckHeap() { return Expect("heap", Heap, 6); }
