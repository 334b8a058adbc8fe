// What every source of CUB algorithms includes. Each then instantiates one of these functions.
#pragma once
#include <cub/cub.cuh>

struct Scratch {
  void* memory;
  size_t bytes;
};

template <class T>
cudaError_t Sort(Scratch scratch, const T* in, T* out, int count) {
  return cub::DeviceRadixSort::SortKeys(scratch.memory, scratch.bytes, in, out, count);
}

template <class T>
cudaError_t Scan(Scratch scratch, const T* in, T* out, int count) {
  return cub::DeviceScan::InclusiveSum(scratch.memory, scratch.bytes, in, out, count);
}

template <class T>
cudaError_t Reduce(Scratch scratch, const T* in, T* out, int count) {
  return cub::DeviceReduce::Sum(scratch.memory, scratch.bytes, in, out, count);
}
