#include "errors/no_such_header.h"
