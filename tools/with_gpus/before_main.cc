// cuda_test links this into the test. With no wrapper the test stays a cc_test, and --run_under is given the real program.

#include "take.h"

namespace {

// 101 comes before every other static initialiser of the program.
__attribute__((constructor(101))) void BeforeMain() { rules_fatbin::TakeGpus(); }

}  // namespace
