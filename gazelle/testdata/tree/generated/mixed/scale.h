#pragma once
void scale_on_device(float *values, int count);
