#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "only sm_90a should be compiled"
#endif
static_assert((__CUDA_ARCH_LIST__) == 900, "the list has only the target's archs");

__global__ void Hopper() { asm volatile("wgmma.fence.sync.aligned;"); }
void LaunchHopper() { Hopper<<<1, 128>>>(); }
