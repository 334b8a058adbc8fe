#ifndef __CUDA_ARCH__
int function() { return undeclared_on_host; }
#endif
