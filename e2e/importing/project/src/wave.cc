#include <third_party/rng/rng.h>
#include <wave/wave.h>

#include "nccl.h"

extern "C" int base_width();
template <class T>
void Fill();

int wave_width() { return base_width() * OWN_RANKS + Random(); }

void wave_launch() {
  Fill<int>();
  Fill<unsigned char>();
}
