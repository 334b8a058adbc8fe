// Two libraries compile this, with different values. Each must launch its own instance, the first time before main.
#include "linking/check.cuh"

template <class T>
__global__ void Instance(T* out) {
  *out = VALUE;
}

static int LaunchEarly() {
  int* device = nullptr;
  int got = 0;
  cudaMalloc(&device, sizeof got);
  Instance<int><<<1, 1>>>(device);
  cudaMemcpy(&got, device, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(device);
  return got;
}
static const int early = LaunchEarly();

bool CHECK_NAME() { return Expect("instance", Instance<int>, VALUE) && Expect("before main", Instance<int>, early); }
