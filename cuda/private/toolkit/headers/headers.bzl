"""Which headers belong to which target of `@cuda`. The rules load this file, and Gazelle embeds it, so it has only literals."""

visibility("//cuda/...")

# Each value has names, and prefixes that end in `*`. The first shows that the library is installed.
TOOLKIT_HEADERS = {
    "cub": "cub/cub.cuh cub/*",
    "cublas": "cublas_v2.h cublas.h cublas_api.h cublasXt.h",
    "cublaslt": "cublasLt.h",
    "cufft": "cufft.h cufftXt.h cudalibxt.h",
    "cufile": "cufile.h",
    "cupti": "cupti.h cupti_*",
    "curand": "curand.h curand_kernel.h curand_mtgp32* curand_philox4x32_x.h curand_normal.h curand_uniform.h curand_discrete.h curand_lognormal.h curand_poisson.h",
    "cusolver": "cusolverDn.h cusolverRf.h cusolverSp.h cusolverSp_* cusolver_common.h",
    "cusolvermg": "cusolverMg.h",
    "cusparse": "cusparse.h cusparse_v2.h",
    "libcudacxx": "cuda/std/version cuda/std/* cuda/__* nv/target",
    "npp": "npp.h nppcore.h nppdefs.h nppi.h nppi_* npps.h npps_*",
    "nvfatbin": "nvFatbin.h",
    "nvjitlink": "nvJitLink.h",
    "nvjpeg": "nvjpeg.h",
    "nvml": "nvml.h",
    "nvptxcompiler": "nvPTXCompiler.h",
    "nvrtc": "nvrtc.h",
    "nvtx": "nvtx3/nvToolsExt.h nvtx3/* nvToolsExt*",
    "nvvm": "nvvm.h",
    "profiler_api": "cuda_profiler_api.h cudaProfiler.h",
    "thrust": "thrust/version.h thrust/*",
}

# The same for the libraries that NVIDIA ships apart from the toolkit.
PRODUCT_HEADERS = {
    "cudnn": "cudnn.h cudnn_adv.h cudnn_backend.h cudnn_cnn.h cudnn_graph.h cudnn_ops.h cudnn_version.h",
    "cudss": "cudss.h cudss_distributed_interface.h cudss_threading_interface.h",
    "cusparselt": "cusparseLt.h",
    "cutensor": "cutensor.h cutensorMg.h cutensor/*",
    "nccl": "nccl.h nccl_device.h nccl_device/*",
    "nvshmem": "nvshmem.h nvshmemx.h nvshmem_host.h",
    "tensorrt": "NvInfer.h NvInfer* NvOnnxConfig.h NvOnnxParser.h",
}

# The headers of the runtime, of the driver, and those that only a CUDA compiler can read.
CORE_HEADERS = {
    "device": "cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/* mma.h cuda_pipeline* cuda_awbarrier*",
    "driver": "cuda.h cudaTypedefs.h cudaGL.h cudaEGL.h cudaVDPAU.h",
    "runtime": """cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h cuda_fp16.h cuda_fp16.hpp cuda_bf16.h cuda_bf16.hpp
        cuda_fp8.h cuda_fp6.h cuda_fp4.h cuda_occupancy.h cuda_stdint.h cuda_texture_types.h cuda_surface_types.h cuComplex.h
        builtin_types.h channel_descriptor.h common_functions.h device_functions.h device_atomic_functions.h device_double_functions.h
        device_launch_parameters.h device_types.h driver_functions.h driver_types.h host_config.h host_defines.h library_types.h
        math_constants.h math_functions.h sm_20_* sm_30_* sm_32_* sm_35_* sm_60_* sm_61_* surface_functions.h
        surface_indirect_functions.h surface_types.h texture_fetch_functions.h texture_indirect_functions.h texture_types.h
        vector_functions.h vector_types.h crt/* cuda_gl_interop.h cuda_egl_interop.h cuda_vdpau_interop.h""",
}
