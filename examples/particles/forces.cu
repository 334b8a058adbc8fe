#include "particles/forces.cuh"

__host__ __device__ float Acceleration(Medium medium, float position, float velocity) {
  return -medium.stiffness * position - medium.drag * velocity;
}
