#include "driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace rules_fatbin {
namespace {

constexpr char kDriver[] = "libcuda.so.1";
constexpr int kNoDevice = 100;  // CUDA_ERROR_NO_DEVICE
constexpr int kNotFound = 500;  // CUDA_ERROR_NOT_FOUND
constexpr int kMostGpus = 1024;

// In memory that the child shares with its parent.
struct Answer {
  int count;
  Uuid uuids[kMostGpus];
  char library[PATH_MAX];
  char problem[512];
};

template <class... Args>
int Call(void* driver, const char* name, Args... args) {
  void* function = dlsym(driver, name);
  return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : kNotFound;
}

void Ask(Answer& answer) {
  void* driver = dlopen(kDriver, RTLD_LAZY);
  if (!driver) {
    std::snprintf(answer.problem, sizeof answer.problem, "%s", dlerror());
    return;
  }
  int count = 0;
  int status = Call(driver, "cuInit", 0U);
  if (status == 0) status = Call(driver, "cuDeviceGetCount", &count);
  if (count > kMostGpus) count = kMostGpus;
  for (int i = 0; status == 0 && i < count; i++) {
    int device = 0;
    status = Call(driver, "cuDeviceGet", &device, i);
    // The first version gives every MIG instance the UUID of its card.
    if (status == 0) status = Call(driver, "cuDeviceGetUuid_v2", &answer.uuids[i], device);
  }
  if (status != 0 && status != kNoDevice) {
    std::snprintf(answer.problem, sizeof answer.problem, "the driver returned the error %d", status);
    return;
  }
  Dl_info found;
  if (dladdr(dlsym(driver, "cuInit"), &found)) std::snprintf(answer.library, sizeof answer.library, "%s", found.dli_fname);
  answer.count = count;
  answer.problem[0] = '\0';
}

}  // namespace

Gpus ListGpus() {
  void* memory = mmap(nullptr, sizeof(Answer), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return {{}, "", std::strerror(errno)};
  Answer& answer = *static_cast<Answer*>(memory);
  std::snprintf(answer.problem, sizeof answer.problem, "the process that asks the driver did not finish");
  const pid_t child = fork();
  if (child == 0) {
    Ask(answer);
    _exit(0);
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  Gpus gpus = {{answer.uuids, answer.uuids + answer.count}, answer.library, answer.problem};
  munmap(memory, sizeof(Answer));
  return gpus;
}

bool DriverIsInitialised() {
  void* driver = dlopen(kDriver, RTLD_LAZY | RTLD_NOLOAD);
  int count = 0;
  return driver && Call(driver, "cuDeviceGetCount", &count) == 0;
}

}  // namespace rules_fatbin
