#include "units.h"

/* C, and not C++: new is a variable. */
float inches_per_metre(void) {
  float new = 39.37f;
  return new;
}
