#include "attributes/hidden.h"

int hidden() { return 40; }
