#pragma once
#include "far.h"
constexpr int kNear = kFar + 1;
