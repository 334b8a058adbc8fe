// One source in two targets, of which one has fast math.
__global__ void KERNEL(float* p) { p[0] = p[1] / p[2]; }
