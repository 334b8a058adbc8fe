#include "particles/integrator.cuh"

__constant__ Medium device_medium;

__device__ void Advance(float& position, float& velocity, float seconds) {
  velocity += Acceleration(device_medium, position, velocity) * seconds;
  position += velocity * seconds;
}
