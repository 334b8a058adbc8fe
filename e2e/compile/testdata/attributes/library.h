#pragma once

#include <generated.h>

#include "attributes/directory/inside.h"
#include "renamed/prefixed.cuh"

static_assert(kPrefixed == 1, "strip_include_prefix and include_prefix");
static_assert(kGenerated == 4, "a generated header under includes");
static_assert(kInDirectory == 6, "a generated directory in hdrs");

// Launches two kernels and returns 42.
int launch();
