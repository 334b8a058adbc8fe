__device__ const char kText[] = {
#embed "flags.rsp"
};
__global__ void First(char* p) { *p = kText[0]; }
