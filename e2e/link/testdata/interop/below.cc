#include <below.h>

int below() { return 1; }
