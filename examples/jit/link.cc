// Links a kernel and the function that it calls with nvJitLink.
#include <nvJitLink.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "common/gpu.h"
#include "jit/apply.h"
#include "jit/run.h"
#include "jit/triple.h"

int main(int, char** argv) {
  const bool is_ptx = std::strstr(reinterpret_cast<const char*>(kApply), ".version") != nullptr;
  const nvJitLinkInputType kind = is_ptx ? NVJITLINK_INPUT_PTX : NVJITLINK_INPUT_LTOIR;
  const std::string arch = ArchOption(argv);
  const char* options[] = {arch.c_str(), "-lto"};

  nvJitLinkHandle link = nullptr;
  std::size_t length = 0;
  if (nvJitLinkCreate(&link, is_ptx ? 1 : 2, options) || nvJitLinkAddData(link, kind, kApply, kApply_size, "apply") ||
      nvJitLinkAddData(link, kind, kTriple, kTriple_size, "triple") || nvJitLinkComplete(link)) {
    nvJitLinkGetErrorLogSize(link, &length);
    std::string log(length, '\0');
    nvJitLinkGetErrorLog(link, &log[0]);
    std::printf("%s\nFAILED: nvJitLink did not link the fragments\n", log.c_str());
    return 1;
  }
  nvJitLinkGetLinkedCubinSize(link, &length);
  std::string cubin(length, '\0');
  nvJitLinkGetLinkedCubin(link, &cubin[0]);
  nvJitLinkDestroy(&link);

  const std::vector<float> values = RandomFloats(128, 1);
  std::vector<float> reference = values;
  for (float& value : reference) value *= 3;
  return CompareWithReference(Run(cubin, "Apply", values, argv), reference, 0);
}
