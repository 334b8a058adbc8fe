#include <cstdio>

void Plain() { std::fputs("plain\n", stderr); }
