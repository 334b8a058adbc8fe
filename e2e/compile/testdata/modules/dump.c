#include <stdio.h>

#include "modules/fatbin.h"
#include "modules/ptx.h"

int main(void) {
  fwrite(kFatbin, 1, kFatbin_size, stdout);
  fputs((const char*)kPtx, stdout);
  /* The driver reads a fatbin in words of eight bytes. */
  return (size_t)kFatbin % 8 != 0;
}
