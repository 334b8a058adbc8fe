template <class T> __constant__ T coeff[4];
__device__ int everywhere;
static __device__ int only_in_dead_code;
inline void NeverCalled(int* p) { cudaMemcpyToSymbol(only_in_dead_code, p, 4); }

#ifndef __CUDA_ARCH__
namespace device {
__device__ int table;
}
#endif

namespace host {
int table;
}

int main() {
  cudaMemcpyToSymbol(everywhere, &host::table, 4);
  cudaMemcpyToSymbol(coeff<int>, &host::table, 4);
#ifndef __CUDA_ARCH__
  cudaMemcpyToSymbol(coeff<float>, &host::table, 4);
  cudaMemcpyToSymbol(device::table, &host::table, 4);
#endif
}
