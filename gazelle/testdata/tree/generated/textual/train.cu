#include "step.cu"

#ifndef TESTING
int main() { step<<<1, 1>>>(nullptr); }
#endif
