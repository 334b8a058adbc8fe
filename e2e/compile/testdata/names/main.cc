#include "names/names.h"

// Nothing here looks at an error: the recording shows each of them.
int main() {
  write_variables();
  launch_kernels(nullptr);
  launch_twins(nullptr);
}
