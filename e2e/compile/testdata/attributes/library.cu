#include "attributes/library.h"

#include <local.h>

#include "attributes/hidden.h"
#include "attributes/textual.cu"

#if !defined(LOCAL) || !defined(FROM_HIDDEN) || defined(ONLY_C)
#error the wrong macros reached a CUDA source
#endif
static_assert(kTextual == 2, "textual_hdrs");
static_assert(kLocal == 3, "local_includes");
static_assert(kForced == 5, "a location in an option");
static_assert(kForHost == 7, "a forced include in host_copts");
static_assert(FIRST == 1 && SECOND == 2, "a Make variable with two options");

constexpr int kSuffixes = 0
#include "attributes/private.cuh"
#include "attributes/private.h"
#include "attributes/private.hh"
#include "attributes/private.hpp"
#include "attributes/private.hxx"
#include "attributes/private.h++"
#include "attributes/private.H"
#include "attributes/private.inc"
#include "attributes/private.inl"
#include "attributes/private.ipp"
#include "attributes/private.tcc"
    ;
static_assert(kSuffixes == 11, "private headers of every suffix");

// rules_cuda allows a device lambda by default.
template <class Function>
__global__ void apply(Function function, int* value) {
  *value = function(*value);
}

extern "C" int in_c();
void launch_generated();

int launch() {
  apply<<<1, 1>>>([] __device__(int x) { return x + 1; }, nullptr);
  launch_generated();
  return hidden() + in_c();
}
