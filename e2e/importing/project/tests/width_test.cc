#include <wave/wave.h>

#include <fstream>

#if !defined(WAVE_SHARED) || !defined(WAVE_FAST) || WAVE_FASTER || defined(WIDTH)
#error A dependent must get the public macros, and no others.
#endif

int main() {
  int expected = 0;
  std::ifstream(EXPECTED) >> expected;
  return wave_width() != expected;
}
