#include <dlfcn.h>

int main(int argc, char **argv) {
  int (*init)(void) = (int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "PyInit__C");
  return init() != 1;
}
