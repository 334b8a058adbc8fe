#pragma once
#include <unistd.h>

inline bool has_process() { return getpid() > 0; }
