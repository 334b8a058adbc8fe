#include "take.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "driver.h"
#include "queue.h"

namespace rules_fatbin {
namespace {

constexpr char kVisibleVariable[] = "CUDA_VISIBLE_DEVICES";
constexpr int kMostOfEither = 1024;
constexpr useconds_t kPollMicroseconds = 20000;

// Returns the variable's value, which is `least` if it is not set.
int Number(const char* variable, int least) {
  const char* text = std::getenv(variable);
  if (!text) return least;
  char* end = nullptr;
  const long number = std::strtol(text, &end, 10);
  if (end == text || *end != '\0' || number < least || number > kMostOfEither) {
    Fail(std::string(variable) + " is \"" + text + "\". Give a number from " + std::to_string(least) + " to " + std::to_string(kMostOfEither) + ".");
  }
  return static_cast<int>(number);
}

std::string Counted(std::size_t count) { return std::to_string(count) + (count == 1 ? " GPU" : " GPUs"); }

// Bazel's sandbox gives each test a /tmp of its own, so the locks go on a file that no user of a GPU can do without.
// That is the driver's device, or else its library: WSL has no such device, and gVisor cannot lock one.
int OpenLockFile(const Gpus& gpus) {
  for (const char* path : {"/dev/nvidiactl", gpus.library.c_str()}) {
    const int opened = open(path, O_RDONLY);
    if (opened < 0) continue;
    // It stays open in the test and in its children, clear of the low numbers that shell scripts redirect.
    const int file = CanLock(opened) ? fcntl(opened, F_DUPFD, 100) : -1;
    close(opened);
    if (file >= 0) return file;
  }
  Fail("cannot lock /dev/nvidiactl or " + gpus.library + ", so tests cannot take turns on the GPUs here.");
}

std::vector<std::size_t> WaitFor(const Gpus& gpus, std::size_t count, int shares) {
  const auto start = std::chrono::steady_clock::now();
  Queue queue(OpenLockFile(gpus), gpus.uuids);
  for (bool waited = false;; waited = true) {
    const std::vector<std::size_t> taken = queue.TryToTake(count, shares);
    if (queue.error() != 0) Fail(std::string("cannot lock a GPU: ") + std::strerror(queue.error()));
    if (!taken.empty()) {
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      if (waited) std::fprintf(stderr, "rules_fatbin: waited %.1f s\n", seconds.count());
      return taken;
    }
    if (!waited) std::fprintf(stderr, "rules_fatbin: waiting for %s, which counts against the test's timeout\n", Counted(count).c_str());
    usleep(kPollMicroseconds);
  }
}

// Returns what selects the driver's device of that index: that item of the user's list, or without a list the index.
std::string NameOf(std::size_t index, const char* visible) {
  if (!visible) return std::to_string(index);
  std::string rest = visible;
  for (std::size_t i = 0; i < index; i++) rest.erase(0, rest.find(',') + 1);
  return rest.substr(0, rest.find(','));
}

}  // namespace

void Fail(const std::string& message) {
  std::fprintf(stderr, "rules_fatbin: %s\n", message.c_str());
  _exit(1);
}

void TakeGpus() {
  const auto count = static_cast<std::size_t>(Number(kGpusVariable, 0));
  if (count == 0) return;
  const int shares = Number(kTestsPerGpuVariable, 1);
  if (DriverIsInitialised()) {
    Fail("a shared library used CUDA while it was loaded, before this test could take its GPUs. "
         "Set linkstatic = True on the test, or add --run_under=@rules_fatbin//tools/with_gpus.");
  }
  const char* visible = std::getenv(kVisibleVariable);
  const Gpus gpus = ListGpus();
  if (gpus.uuids.size() < count) {
    Fail("this test needs " + Counted(count) + ", and this machine has " + std::to_string(gpus.uuids.size()) +
         (visible ? std::string(" with ") + kVisibleVariable + "=" + visible : "") + (gpus.problem.empty() ? "" : " (" + gpus.problem + ")") +
         ". To leave out such tests, add --test_tag_filters=-requires-gpu.");
  }
  std::string names;
  for (const std::size_t index : WaitFor(gpus, count, shares)) names += (names.empty() ? "" : ",") + NameOf(index, visible);
  setenv(kVisibleVariable, names.c_str(), 1);
  // A child, such as that of a death test, would otherwise wait for the cards that its parent holds.
  setenv(kGpusVariable, "0", 1);
}

}  // namespace rules_fatbin
