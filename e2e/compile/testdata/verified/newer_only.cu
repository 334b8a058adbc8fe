namespace hopper {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__global__ void Kernel() {}
__device__ int table[4];
#endif
}  // namespace hopper

int main() {}
