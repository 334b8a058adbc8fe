#include <run.h>

const char *run() { return "cpu"; }
