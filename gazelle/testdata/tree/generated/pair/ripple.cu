#include "wave.cuh"

int main() { wave<2><<<1, 1>>>(nullptr); }
