#include "left.h"
#include "right.h"

// A CUDA compiler would refuse this.
struct float3 {};

int main() {
  go_left();
  go_right();
}
