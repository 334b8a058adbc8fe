#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Replaces each position with the acceleration of a particle that rests there. Without a GPU it ends the program with 77.
void Accelerations(float stiffness, float* values, int count);

#ifdef __cplusplus
}
#endif
