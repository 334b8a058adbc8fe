#include <cuda.h>

int StartDriver() { return cuInit(0); }
