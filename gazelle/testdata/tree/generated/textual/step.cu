__global__ void step(float *weight) { *weight -= 0.5f; }
