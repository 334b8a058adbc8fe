#pragma once
#include "config.h"
static_assert(b == 'b');
