#include <cuda.h>

#include <fstream>

// It goes no further than the file, so that it runs where there is no driver.
int main() { return std::ifstream("generated/module/saxpy64.fatbin") && CUDA_VERSION > 0 ? 0 : 1; }
