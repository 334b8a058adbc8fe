"""Rules that declare toolchains. The module registers its own, so most builds need none of these."""

load("//cuda/private/toolchain:builder.bzl", _cuda_builder_toolchain = "cuda_builder_toolchain")
load("//cuda/private/toolchain:toolchain.bzl", _cuda_toolchain = "cuda_toolchain")
load("//cuda/private/toolchain:tools.bzl", _cuda_tools = "cuda_tools")

cuda_toolchain = _cuda_toolchain
cuda_tools = _cuda_tools
cuda_builder_toolchain = _cuda_builder_toolchain
