__global__ void kernel(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
// ptxas accepts this instruction only for sm_90a, so that arch cannot have been built as plain sm_90.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("wgmma.fence.sync.aligned;");
#elif defined(NEEDS_SM90A) && __CUDA_ARCH__ == 900
#error "the features of sm_90a are off"
#endif
}

int main() { kernel<<<1, 1>>>(nullptr); }
