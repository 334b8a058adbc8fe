#pragma once
#include "headers/skips_a_layer.h"
