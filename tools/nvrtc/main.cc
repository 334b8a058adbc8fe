// Calls NVRTC for the builder: nvrtc PROGRAM LOG [OPTION...]. Program.Marshal in tools/internal/nvrtc writes PROGRAM.

#include <nvrtc.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  std::vector<std::string> strings;
  std::ifstream file(argc > 2 ? argv[1] : "");
  for (std::string text; std::getline(file, text, '\0');) strings.push_back(text);

  std::vector<const char*> options, names, texts;
  std::size_t i = 0;
  for (; i < strings.size() && !strings[i].empty(); i++) options.push_back(strings[i].c_str());
  for (i++; i + 1 < strings.size(); i += 2) {
    names.push_back(strings[i].c_str());
    texts.push_back(strings[i + 1].c_str());
  }
  if (names.empty()) {
    std::fputs("usage: nvrtc PROGRAM LOG [OPTION...]; only the rules of rules_fatbin should run this program\n", stderr);
    return 2;
  }
  options.insert(options.end(), argv + 3, argv + argc);

  nvrtcProgram program = nullptr;
  nvrtcResult result = nvrtcCreateProgram(&program, texts[0], names[0], static_cast<int>(names.size()) - 1, texts.data() + 1, names.data() + 1);
  if (result == NVRTC_SUCCESS) result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 1;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, &log[0]);
  nvrtcDestroyProgram(&program);
  std::ofstream(argv[2]) << (result == NVRTC_SUCCESS || size > 1 ? log.c_str() : nvrtcGetErrorString(result));
  return result != NVRTC_SUCCESS;
}
