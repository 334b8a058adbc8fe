// cc_library and cuda_library both compile this, with the same attributes.
#include <which.h>

static_assert(_FORTIFY_SOURCE == 2, "local_defines come after the toolchain's -U_FORTIFY_SOURCE");
static_assert(WHICH == 1, "a dependency's directory comes before -I in copts");
static_assert(LEVEL == 3, "copts come after defines");
