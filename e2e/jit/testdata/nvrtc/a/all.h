#pragma once
#include "config.h"
static_assert(a == 'a');
