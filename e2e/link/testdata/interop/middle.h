#pragma once

#include <below.h>

// Launches a kernel, and returns a sum to which each library adds its part.
int middle();
