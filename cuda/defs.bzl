"""Rules for CUDA in which every GPU architecture is its own action."""

load("//cuda/private:conditions.bzl", _if_linux = "if_linux", _if_windows = "if_windows", _requires_cuda = "requires_cuda")
load("//cuda/private/rules:cuda_binary.bzl", _cuda_binary = "cuda_binary", _cuda_test = "cuda_test")
load("//cuda/private/rules:cuda_device_link.bzl", _cuda_device_link = "cuda_device_link")
load("//cuda/private/rules:cuda_import.bzl", _cuda_import = "cuda_import")
load("//cuda/private/rules:cuda_library.bzl", _cuda_library = "cuda_library", _cuda_objects = "cuda_objects")
load("//cuda/private/rules:cuda_module.bzl", _cuda_module = "cuda_module")

cuda_binary = _cuda_binary
cuda_device_link = _cuda_device_link
cuda_import = _cuda_import
cuda_library = _cuda_library
cuda_module = _cuda_module
cuda_objects = _cuda_objects
cuda_test = _cuda_test
if_linux = _if_linux
if_windows = _if_windows
requires_cuda = _requires_cuda
