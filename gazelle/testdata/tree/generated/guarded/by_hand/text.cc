#include "text.hpp"

int banner_width() { return 8; }
