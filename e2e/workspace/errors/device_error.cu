#include "errors/broken.cuh"
