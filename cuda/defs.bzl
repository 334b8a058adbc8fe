"""Rules for CUDA in which every GPU architecture is its own action."""

load("//cuda/private:conditions.bzl", _if_linux = "if_linux", _if_windows = "if_windows", _requires_cuda = "requires_cuda")
load("//cuda/private/archs:info.bzl", _CudaArchsInfo = "CudaArchsInfo", _cuda_archs = "KNOWN_ARCHS")
load("//cuda/private/rules:cc_import_versioned_sos.bzl", _cc_import_versioned_sos = "cc_import_versioned_sos")
load("//cuda/private/rules:cuda_binary.bzl", _cuda_binary = "cuda_binary", _cuda_test = "cuda_test")
load("//cuda/private/rules:cuda_device_link.bzl", _cuda_device_link = "cuda_device_link")
load("//cuda/private/rules:cuda_import.bzl", _cuda_import = "cuda_import")
load("//cuda/private/rules:cuda_inspect_test.bzl", _cuda_inspect_test = "cuda_inspect_test")
load("//cuda/private/rules:cuda_instances.bzl", _cuda_instances = "cuda_instances")
load("//cuda/private/rules:cuda_library.bzl", _cuda_library = "cuda_library", _cuda_objects = "cuda_objects")
load("//cuda/private/rules:cuda_module.bzl", _cuda_module = "cuda_module")
load("//cuda/private/rules:cuda_nvrtc_source.bzl", _cuda_nvrtc_source = "cuda_nvrtc_source")
load("//cuda/private/rules:cuda_package.bzl", _cuda_package = "cuda_package")

cuda_library = _cuda_library
cuda_binary = _cuda_binary
cuda_test = _cuda_test
cuda_device_link = _cuda_device_link
cuda_import = _cuda_import
cuda_instances = _cuda_instances
cuda_module = _cuda_module
cuda_nvrtc_source = _cuda_nvrtc_source
cuda_objects = _cuda_objects
cuda_package = _cuda_package
cuda_inspect_test = _cuda_inspect_test

requires_cuda = _requires_cuda
if_linux = _if_linux
if_windows = _if_windows
cc_import_versioned_sos = _cc_import_versioned_sos

CudaArchsInfo = _CudaArchsInfo

# The number of each GPU architecture that has had a toolkit, as in rules_cuda. The rules do not use
# this list: they take whatever the selected toolkit supports.
cuda_archs = _cuda_archs
