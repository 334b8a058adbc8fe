#pragma once

// A spring that ties a particle to the origin, in a medium that slows it down.
struct Medium {
  float stiffness;
  float drag;
};

// The acceleration of a particle of unit mass.
__host__ __device__ float Acceleration(Medium medium, float position, float velocity);
