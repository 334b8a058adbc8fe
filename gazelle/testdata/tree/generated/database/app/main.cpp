#include <run.h>

#include <cstring>

int main() { return std::strcmp(run(), "cuda"); }
