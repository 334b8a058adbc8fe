#include "reduce.h"

int main() { reduce<float>(nullptr); }
