#include <checks.h>
#include <unistd.h>
#include <vendor/text.hpp>

#if defined(ON_NVIDIA) && TILE * TILE == 64
#include <curand_kernel.h>
#elif defined(_WIN32)
#include <windows.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifdef __CUDA_ARCH__
#include "device/on_device.inl"
#else
#include "host/on_host.hxx"
#endif

#if 0
#include <never.h>
#endif
// #include <comment.h>
const char *text = R"(
#include <string_literal.h>
)";

__global__ void tiles(int *out) {
  extern __shared__ int tile[];
  *out = tile[lane()];
}

int main() {
  tiles<<<1, TILE, 128>>>(nullptr);
  return has_process() && banner_width() == TILE ? 0 : 1;
}
