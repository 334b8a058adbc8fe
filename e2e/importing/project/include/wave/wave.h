#pragma once

#include <wave/config.h>

extern "C" {
int wave_width();
void wave_launch();
}
