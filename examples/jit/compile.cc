// Compiles a CUB kernel with NVRTC, from memory alone.
#include <nvrtc.h>

#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include "common/gpu.h"
#include "jit/prefix_sum.h"
#include "jit/run.h"

int main(int, char** argv) {
  const std::vector<float> values = RandomFloats(128, 1);
  const std::string arch = ArchOption(argv), size = "-DBLOCK_SIZE=" + std::to_string(values.size());
  std::vector<const char*> options(kPrefixSum.options, kPrefixSum.options + kPrefixSum.num_options);
  options.insert(options.end(), {arch.c_str(), size.c_str()});

  nvrtcProgram program = nullptr;
  std::size_t length = 0;
  if (nvrtcCreateProgram(&program, kPrefixSum.source, kPrefixSum.name, kPrefixSum.num_headers, kPrefixSum.headers, kPrefixSum.include_names) ||
      nvrtcCompileProgram(program, options.size(), options.data())) {
    nvrtcGetProgramLogSize(program, &length);
    std::string log(length, '\0');
    nvrtcGetProgramLog(program, &log[0]);
    std::printf("%s\nFAILED: NVRTC did not compile the kernel\n", log.c_str());
    return 1;
  }
  nvrtcGetCUBINSize(program, &length);
  std::string cubin(length, '\0');
  nvrtcGetCUBIN(program, &cubin[0]);
  nvrtcDestroyProgram(&program);

  std::vector<float> reference(values.size());
  std::partial_sum(values.begin(), values.end(), reference.begin());
  return CompareWithReference(Run(cubin, "PrefixSum", values, argv), reference, 1e-4f);
}
