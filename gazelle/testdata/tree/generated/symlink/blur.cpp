#ifndef __CUDACC__
#error "blur.cu is the one to compile"
#endif

__global__ void blur() {}

int main() { blur<<<1, 1>>>(); }
