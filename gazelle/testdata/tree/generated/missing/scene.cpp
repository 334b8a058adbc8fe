#include "scene.h"

int triangle_count() { return 12; }
