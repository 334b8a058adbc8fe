#include <field/field.cuh>

namespace field {
__constant__ float permeability = 1.25f;

FIELD_CALLABLE float Dipole::strength(float d) const { return moment / (d * d * d); }
}  // namespace field
