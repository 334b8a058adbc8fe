#pragma once
#include "../mesh/level.h"

void solve(int levels = kDeepest);
