#include "solver/solver.h"

int main() { solve(); }
