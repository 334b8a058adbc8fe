#include "headers/skips_a_layer.h"

#ifndef __CUDA_ARCH__
#include "headers/far/private.h"
#endif
