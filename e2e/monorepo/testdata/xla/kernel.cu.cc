#include "third_party/gpus/cuda/include/cuda_runtime_api.h"
#include "third_party/tiles/tile.h"

#if GOOGLE_CUDA
__global__ void Scale(float* p) { *p *= kScale; }
#endif
