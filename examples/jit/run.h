// What both programs do before and after they make their code.
#pragma once

#include <string>
#include <vector>

// The option that names this machine's GPU, such as "-arch=sm_90". Without a GPU the program is skipped,
// unless it has an argument: it then makes code for sm_80.
std::string ArchOption(char** argv);

// Runs a kernel of the cubin on the values, with a thread for each. If the program has an argument, it first saves the cubin there.
std::vector<float> Run(const std::string& cubin, const char* kernel, const std::vector<float>& values, char** argv);
