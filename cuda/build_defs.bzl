"""What BUILD files for XLA, JAX and TensorFlow load from `@local_config_cuda//cuda:build_defs.bzl`."""

load(
    "//cuda/private:xla.bzl",
    _cuda_default_copts = "cuda_default_copts",
    _cuda_header_library = "cuda_header_library",
    _cuda_library = "cuda_library",
    _if_cuda = "if_cuda",
    _if_cuda_is_configured = "if_cuda_is_configured",
)

cuda_default_copts = _cuda_default_copts
cuda_header_library = _cuda_header_library
cuda_library = _cuda_library
if_cuda = _if_cuda
if_cuda_is_configured = _if_cuda_is_configured
