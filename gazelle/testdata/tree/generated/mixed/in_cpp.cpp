#include "fill.h"

int main() { fill<<<1, 1>>>(nullptr); }
