#include <arm_sve.h>

int vector_width(void) { return (int)svcntw(); }
