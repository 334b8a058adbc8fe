#pragma once
#include <cuda_runtime.h>

#include "headers/near.h"

#define ELEMENT int
#include "headers/needs_a_macro.cuh"

static __device__ int Unused() { return threadIdx.x + kNear; }
