"""The providers of the rules, for other rules and for aspects."""

load("//cuda/private/compile:cuda_info.bzl", _CudaInfo = "CudaInfo")

CudaInfo = _CudaInfo
