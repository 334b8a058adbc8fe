// Cheap to parse and costly for ptxas: two unrolled tile products that need every register.
template <int N>
__global__ void __launch_bounds__(256) Tile(const float* a, const float* b, float* c, int steps) {
  float sum[N][N] = {};
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int part = 0; part < 16; ++part) {
      float row[N], column[N];
#pragma unroll
      for (int i = 0; i < N; ++i) {
        row[i] = a[(step * 16 + part) * N + i + threadIdx.x];
        column[i] = b[(step * 16 + part) * N + i + threadIdx.y];
      }
#pragma unroll
      for (int i = 0; i < N * N; ++i) sum[i / N][i % N] += row[i / N] * column[i % N];
    }
  }
#pragma unroll
  for (int i = 0; i < N * N; ++i) c[i * 256 + threadIdx.x] = sum[i / N][i % N];
}

void RunTiles(float* p) {
  int steps = 1;
  Tile<16><<<1, 256>>>(p, p, p, steps);
  Tile<20><<<1, 256>>>(p, p, p, steps);
}
