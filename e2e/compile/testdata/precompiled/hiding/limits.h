// The wrapper reads this in place of the system's header.
#pragma GCC system_header
#include_next <limits.h>
