#include <cstdio>

#include "particles/forces.cuh"

int main() {
  const float acceleration = Acceleration(Medium{4, 0.5f}, 2, -6);
  if (acceleration == -5) return 0;
  std::printf("Acceleration is %g, want -5\n", acceleration);
  return 1;
}
