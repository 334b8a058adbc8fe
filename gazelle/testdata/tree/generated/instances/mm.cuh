template <int N> __global__ void tile() {}
template <int N> void mm() { tile<N><<<1, 1>>>(); }

#define INSTANCE(N) template void mm<N>()
extern INSTANCE(1);
