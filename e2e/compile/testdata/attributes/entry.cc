#include "attributes/library.h"

#if defined(LOCAL) || defined(FROM_HIDDEN) || defined(FIRST) || !defined(DATA)
#error the wrong macros reached a dependent in C++
#endif

extern "C" int entry() { return launch(); }
