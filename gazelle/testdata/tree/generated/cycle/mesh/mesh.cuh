#pragma once
#include "../solver/tolerance.h"

void refine(int levels);
