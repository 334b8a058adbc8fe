#include <thrust/version.h>

#include "editors/generated.h"

static_assert(CUDART_VERSION >= 12000 && THRUST_VERSION > 0, "these are the real headers");

__global__ void Fill(int* out) { *out = kGenerated; }
