__global__ void Fence() { asm volatile("wgmma.fence.sync.aligned;"); }
