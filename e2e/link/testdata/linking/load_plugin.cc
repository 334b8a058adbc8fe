// Loads the plug-in, runs it and unloads it, twice.
#include <dlfcn.h>

#include <cstdio>
#include <string>

bool CheckPlugin() {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&CheckPlugin), &self);
  std::string path = self.dli_fname;
  path = path.substr(0, path.rfind('/') + 1) + "libplugin.so";
  bool passed = true;
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(path.c_str(), RTLD_NOW);
    if (plugin == nullptr) {
      std::puts(dlerror());
      return false;
    }
    passed &= reinterpret_cast<bool (*)()>(dlsym(plugin, "_Z8CheckTopv"))();
    dlclose(plugin);
    std::puts(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
  }
  return passed;
}
