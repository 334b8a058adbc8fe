#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

int main() {
  int version = 0;
  Dl_info library;
  cuDriverGetVersion(&version);
  dladdr(dlsym(RTLD_DEFAULT, "cuInit"), &library);
  std::printf("driver %d from %s\n", version, library.dli_fname);
}
