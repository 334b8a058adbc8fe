// Each view has an error of its own, which shows that clangd parsed it.
#ifndef __CUDA_ARCH__
int x = only_on_the_host;
#elif __CUDA_ARCH__ == 860
int x = only_on_sm_86;
#elif __CUDA_ARCH__ == 900
int x = only_on_sm_90;
#endif
