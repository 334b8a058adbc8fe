#include "editors/generated.h"

__global__ void Fill(int* out) { *out = kGenerated; }
