#include "../mm.cuh"

INSTANCE(1);
