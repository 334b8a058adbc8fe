// What every GEMM instance includes. Each source then instantiates Gemm for one type and layout.
#pragma once
#include <cutlass/gemm/device/gemm.h>

using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;

// Turing's tensor cores, which all later GPUs have too.
template <class LayoutA, class LayoutB>
using HalfGemm = cutlass::gemm::device::Gemm<cutlass::half_t, LayoutA, cutlass::half_t, LayoutB, cutlass::half_t, Rows, float,
                                             cutlass::arch::OpClassTensorOp, cutlass::arch::Sm75>;

template <class LayoutA, class LayoutB>
using FloatGemm = cutlass::gemm::device::Gemm<float, LayoutA, float, LayoutB, float, Rows>;

template <class Operation>
cutlass::Status Gemm(const typename Operation::Arguments& arguments) {
  return Operation()(arguments);
}
