#pragma once
#define FIELD_CALLABLE __host__ __device__

namespace field {
struct Dipole {
  FIELD_CALLABLE float strength(float distance) const;
  float moment;
};
extern __constant__ float permeability;
}  // namespace field
