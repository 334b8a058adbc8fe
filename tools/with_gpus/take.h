#pragma once

#include <string>

namespace rules_fatbin {

// cuda_test sets these from its attributes.
constexpr char kGpusVariable[] = "RULES_FATBIN_GPUS";
constexpr char kTestsPerGpuVariable[] = "RULES_FATBIN_TESTS_PER_GPU";

// Waits for as many GPUs as the variables ask for, if any, and hides the others from this process and its children.
// Ends the process with a failure if the machine has too few.
void TakeGpus();

// Ends the process with a failure.
[[noreturn]] void Fail(const std::string& message);

}  // namespace rules_fatbin
