extern "C" __global__ void divide(float* p) { p[0] = p[1] / p[2]; }

extern "C" __global__ void share(int* p) {
  __shared__ int tile[32];
  tile[threadIdx.x] = p[0];
  __syncthreads();
  p[1] = tile[p[2]];
}

// Keeps more values alive than 24 registers hold.
extern "C" __global__ void crowd(volatile int* p) {
  int values[40];
#pragma unroll
  for (int i = 0; i < 40; i++) values[i] = p[i];
#pragma unroll
  for (int i = 0; i < 40; i++) p[i] = values[39 - i];
}

void copy(void* to, const void* from) { cudaMemcpy(to, from, 1, cudaMemcpyDefault); }
