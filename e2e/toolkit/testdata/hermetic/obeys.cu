// Compiles only if both sides see what //hermetic/toolchains:cross says.
#include <only_in_sysroot.h>

#include <cstddef>

#if !defined(FROM_TOOLCHAIN) || !defined(__aarch64__) || __cplusplus < 202002L
#error "the C++ toolchain's define, CPU or standard is missing"
#endif
static_assert(char(-1) > 0, "char is unsigned on aarch64");

__global__ void Obey(std::size_t* out) { *out = kOnlyInSysroot; }
