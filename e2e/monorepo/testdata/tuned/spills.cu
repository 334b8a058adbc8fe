// More values are live than the launch bounds leave registers for.
__global__ void __launch_bounds__(1024, 2) Spills(float* p, int steps) {
  __shared__ float tile[64];
  float sum[48] = {};
  tile[threadIdx.x % 64] = p[0];
  __syncthreads();
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 48; ++i) sum[i] = sum[i] * p[step + i] + tile[step % 64];
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) p[i * 1024 + threadIdx.x] = sum[i];
}
