// This compiles and links without a warning, but the host registers a kernel that sm_80 does not have.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__global__ void hopper_only() {}
#endif

__global__ void everywhere() {}

int main() { everywhere<<<1, 1>>>(); }
