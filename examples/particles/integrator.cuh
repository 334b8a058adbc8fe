#pragma once

#include "particles/forces.cuh"

// The medium that Advance simulates. The host sets it with cudaMemcpyToSymbol.
extern __constant__ Medium device_medium;

// Moves a particle on by one step of the semi-implicit Euler method.
__device__ void Advance(float& position, float& velocity, float seconds);
