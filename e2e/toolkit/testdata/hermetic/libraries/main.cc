// Calls only what works without a GPU.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvPTXCompiler.h>
#include <nvrtc.h>
#include <stdio.h>

#if !defined(AT_LEAST_13) || defined(AT_LEAST_13_1) || !defined(INSTALLED)
#error "@cuda//:defs.bzl is wrong about the toolkit"
#endif

int main() {
  int cublas = 0, runtime = 0;
  unsigned major = 0, minor = 0;
  cublasGetProperty(MAJOR_VERSION, &cublas);
  cudaRuntimeGetVersion(&runtime);
  nvPTXCompilerGetVersion(&major, &minor);
  cudaProfilerStop();
  printf("cublas %d, cublasLt %zu, PTX compiler %u\n", cublas, cublasLtGetVersion() / 10000, major);

  // NVRTC loads its library of built-ins only now, from beside itself.
  nvrtcProgram program;
  static char ptx[1 << 16];
  nvrtcCreateProgram(&program, "extern \"C\" __global__ void made_at_run_time() {}", "k.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 0, nullptr) != NVRTC_SUCCESS || nvrtcGetPTX(program, ptx) != NVRTC_SUCCESS) return 1;
  puts(ptx);
}
