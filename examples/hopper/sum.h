#pragma once

// Adds 32 values in device memory, with the best kernel that this build has for the current GPU.
void Sum(const float* values, float* sum);
