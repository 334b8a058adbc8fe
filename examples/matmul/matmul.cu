#include "matmul/matmul.h"

#include "common/gpu.h"

namespace {

// A block computes one tile of the product. It reads each tile of the inputs from global memory only once.
template <int kTile>
__global__ void MultiplyKernel(const float* a, const float* b, float* product, Shape shape) {
  __shared__ float a_tile[kTile][kTile], b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < shape.inner; start += kTile) {
    a_tile[y][x] = row < shape.rows && start + x < shape.inner ? a[row * shape.inner + start + x] : 0;
    b_tile[y][x] = column < shape.columns && start + y < shape.inner ? b[(start + y) * shape.columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < shape.rows && column < shape.columns) product[row * shape.columns + column] = sum;
}

}  // namespace

std::vector<float> Multiply(const std::vector<float>& a, const std::vector<float>& b, Shape shape) {
  const DeviceArray<float> device_a(a), device_b(b), product(shape.rows * shape.columns);
  const dim3 blocks((shape.columns + TILE - 1) / TILE, (shape.rows + TILE - 1) / TILE);
  MultiplyKernel<TILE><<<blocks, dim3(TILE, TILE)>>>(device_a.data(), device_b.data(), product.data(), shape);
  CUDA_CHECK(cudaGetLastError());
  return product.ToHost();
}
