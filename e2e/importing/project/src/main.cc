#include <wave/wave.h>

#include <cstdio>

int main(int argc, char** argv) {
  wave_launch();
  std::printf("wave %s\n", WAVE_VERSION);
  return argc > 1 && !std::fopen(argv[1], "r");
}
