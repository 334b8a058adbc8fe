#include "interop/middle.h"

#ifdef ONLY_IN_MIDDLE
#error "local_defines reached a dependent"
#endif

int main() { return middle() == below() + FROM_BELOW + FROM_MIDDLE + 100 ? 0 : 1; }
