#include "library.h"

int operators;

extern "C" int PyInit__C() { return operators; }
