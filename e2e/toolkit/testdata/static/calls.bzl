"""A header and one call for each static library of @cuda."""

visibility("private")

SMALL = {
    "cuda_runtime_static": ("cuda_runtime_api.h", "cudaRuntimeGetVersion(&number)"),
    "cufile_static": ("cufile.h", "cuFileGetVersion(&number)"),
    "cupti_static": ("cupti.h", "cuptiGetVersion(Out())"),
    "curand_static": ("curand.h", "curandCreateGeneratorHost(Out(), CURAND_RNG_PSEUDO_DEFAULT)"),
    "nvfatbin_static": ("nvFatbin.h", "nvFatbinCreate(Out(), nullptr, 0)"),
    "nvjitlink_static": ("nvJitLink.h", "nvJitLinkCreate(Out(), 0, nullptr)"),
    "nvjpeg_static": ("nvjpeg.h", "nvjpegCreateSimple(Out())"),
    "nvrtc_static": ("nvrtc.h", "nvrtcCreateProgram(Out(), __FILE__, __FILE__, 0, nullptr, nullptr)"),
}

LARGE = {
    "cublas_static": ("cublas_v2.h", "cublasCreate(Out())"),
    "cublaslt_static": ("cublasLt.h", "cublasLtCreate(Out())"),
    "cufft_static": ("cufft.h", "cufftPlan1d(Out(), 64, CUFFT_C2C, 1)"),
    "cufft_static_nocallback": ("cufft.h", "cufftPlan1d(Out(), 64, CUFFT_C2C, 1)"),
    "cusolver_static": ("cusolverDn.h", "cusolverDnCreate(Out())"),
    "cusparse_static": ("cusparse.h", "cusparseCreate(Out())"),
    "npp_static": ("npp.h", "nppsZero_8u(nullptr, 0)"),
    "nppc_static": ("npp.h", "nppGetLibVersion()"),
    "nppi_static": ("npp.h", "nppiMirror_8u_C1R(nullptr, 0, nullptr, 0, {1, 1}, NPP_BOTH_AXIS)"),
    "nppial_static": ("npp.h", "nppiAddC_8u_C1RSfs(nullptr, 0, 1, nullptr, 0, {1, 1}, 0)"),
    "nppicc_static": ("npp.h", "nppiRGBToYUV_8u_C3R(nullptr, 0, nullptr, 0, {1, 1})"),
    "nppidei_static": ("npp.h", "nppiSet_8u_C1R(0, nullptr, 0, {1, 1})"),
    "nppif_static": ("npp.h", "nppiFilterSobelHoriz_8u_C1R(nullptr, 0, nullptr, 0, {1, 1})"),
    "nppig_static": ("npp.h", "nppiMirror_8u_C1R(nullptr, 0, nullptr, 0, {1, 1}, NPP_BOTH_AXIS)"),
    "nppim_static": ("npp.h", "nppiDilate3x3_8u_C1R(nullptr, 0, nullptr, 0, {1, 1})"),
    "nppist_static": ("npp.h", "nppiSum_8u_C1R(nullptr, 0, {1, 1}, nullptr, nullptr)"),
    "nppisu_static": ("npp.h", "nppiMalloc_8u_C1(1, 1, &number)"),
    "nppitc_static": ("npp.h", "nppiThreshold_8u_C1R(nullptr, 0, nullptr, 0, {1, 1}, 0, NPP_CMP_LESS)"),
    "npps_static": ("npp.h", "nppsZero_8u(nullptr, 0)"),
}
