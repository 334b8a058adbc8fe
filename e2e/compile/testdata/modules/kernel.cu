extern "C" __global__ void increment(int* p) { ++*p; }
