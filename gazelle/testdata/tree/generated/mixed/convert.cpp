#include "scale.h"

void convert(float *values) { scale_on_device(values, 4); }
