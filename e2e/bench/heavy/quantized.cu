// One source with 64 kernels, as inference engines have: a product of quantized weights and
// activations, for each width of weight, each width of tile, and with and without bounds checks.
#include <cstdint>
#include <utility>

constexpr int kLanes = 32, kWarps = 4, kRows = 64, kWords = 8;

struct Problem {
  const uint32_t* weights;
  const float* scales;
  const int* activations;
  float* result;
  int rows, columns, depth;
};

// Spreads four weights over the bytes of a word.
template <int kBits>
__device__ __forceinline__ int Unpack(const uint32_t* row, int word) {
  int bytes = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int bit = (word * 4 + i) * kBits;
    const uint32_t bits = __funnelshift_r(row[bit / 32], row[bit / 32 + 1], bit % 32);
    bytes |= (bits & ((1 << kBits) - 1)) << (8 * i);
  }
  return __vsubss4(bytes, 0x01010101 << (kBits - 1));
}

template <int kBits, int kColumns, bool kChecked>
__global__ void __launch_bounds__(kLanes* kWarps) Multiply(Problem p) {
  __shared__ int weights[kRows][kWords + 1], activations[kColumns][kWords];
  __shared__ float scales[kRows];
  const int first_row = blockIdx.x * kRows, first_column = blockIdx.y * kColumns;
  float sums[kColumns / kWarps][kRows / kLanes] = {};

  for (int block = 0; block < p.depth; ++block) {
#pragma unroll
    for (int i = 0; i < kRows; i += kLanes * kWarps / kWords) {
      const int row = i + threadIdx.y * kLanes / kWords + threadIdx.x / kWords, word = threadIdx.x % kWords;
      const int from = (kChecked ? min(first_row + row, p.rows - 1) : first_row + row) * p.depth + block;
      weights[row][word] = Unpack<kBits>(p.weights + from * kBits, word);
      scales[row] = p.scales[from];
    }
#pragma unroll
    for (int j = 0; j < kColumns; j += kWarps) {
      const int column = j + threadIdx.y, word = threadIdx.x % kWords;
      activations[column][word] = p.activations[((first_column + column) * p.depth + block) * kWords + word];
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < kColumns / kWarps; ++j) {
#pragma unroll
      for (int i = 0; i < kRows / kLanes; ++i) {
        const int row = i * kLanes + threadIdx.x;
        int dot = 0;
#pragma unroll
        for (int word = 0; word < kWords; ++word) dot = __dp4a(weights[row][word], activations[j * kWarps + threadIdx.y][word], dot);
        sums[j][i] += scales[row] * dot;
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int j = 0; j < kColumns / kWarps; ++j) {
#pragma unroll
    for (int i = 0; i < kRows / kLanes; ++i) {
      const int row = first_row + i * kLanes + threadIdx.x, column = first_column + j * kWarps + threadIdx.y;
      if (!kChecked || (row < p.rows && column < p.columns)) p.result[column * p.rows + row] = sums[j][i];
    }
  }
}

template <int kBits, int kColumns>
bool LaunchIfFits(const Problem& p) {
  if (p.columns > kColumns) return false;
  const dim3 grid((p.rows + kRows - 1) / kRows), block(kLanes, kWarps);
  if (p.rows % kRows == 0 && p.columns == kColumns) {
    Multiply<kBits, kColumns, false><<<grid, block>>>(p);
  } else {
    Multiply<kBits, kColumns, true><<<grid, block>>>(p);
  }
  return true;
}

template <int kBits, int... kSteps>
bool Launch(const Problem& p, std::integer_sequence<int, kSteps...>) {
  return (LaunchIfFits<kBits, 24 * (kSteps + 1)>(p) || ...);
}

bool MultiplyQuantized(const Problem& p, int bits) {
  constexpr auto steps = std::make_integer_sequence<int, 8>();
  return bits == 2 ? Launch<2>(p, steps) : bits == 3 ? Launch<3>(p, steps) : bits == 4 ? Launch<4>(p, steps) : Launch<5>(p, steps);
}
