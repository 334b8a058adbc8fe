__global__ void Plain() {}
