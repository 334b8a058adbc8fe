#include <cudnn.h>
#include <dlfcn.h>
#include <nccl.h>

#include <cstdio>

int main() {
  int nccl = 0;
  ncclGetVersion(&nccl);
  std::printf("cuDNN %zu, NCCL %d, NVRTC is %s\n", cudnnGetVersion(), nccl, dlopen("libnvrtc.so.13", RTLD_LAZY) ? "found" : "missing");
}
