#include <dlfcn.h>

// Loads, calls and unloads a plug-in, twice.
int main(int, char** argv) {
  for (int i = 0; i < 2; i++) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) return 1;
    reinterpret_cast<void (*)()>(dlsym(plugin, "launch"))();
    dlclose(plugin);
  }
}
