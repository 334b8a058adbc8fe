#pragma once
#include "headers/near.h"

// near.h has read it already, so the preprocessor does not open it again.
#ifdef __CUDA_ARCH__
#include "far.h"
#endif
