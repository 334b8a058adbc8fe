// with_gpus gives any test its GPUs, as cuda_test's `gpus` does. It is made for Bazel's --run_under.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "take.h"

int main(int, char** argv) {
  using namespace rules_fatbin;
  const std::string usage = "usage: with_gpus [--gpus=N] [--tests_per_gpu=N] PROGRAM [ARGUMENT...]";
  // --run_under is the same for every test, so a test's own variables come before these defaults.
  for (argv++; *argv && **argv == '-'; argv++) {
    const std::string option = *argv, name = option.substr(0, option.find('=') + 1);
    if (name != "--gpus=" && name != "--tests_per_gpu=") Fail("cannot understand " + option + "; " + usage);
    setenv(name == "--gpus=" ? kGpusVariable : kTestsPerGpuVariable, *argv + name.size(), 0);
  }
  if (!*argv) Fail(usage);
  setenv(kGpusVariable, "1", 0);
  TakeGpus();
  execvp(*argv, argv);
  Fail(std::string("cannot run ") + *argv + ": " + std::strerror(errno));
}
