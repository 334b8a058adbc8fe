template <class T> __global__ void Fill(T* p) { *p = 1; }
[[maybe_unused]] static void (*volatile keep)(int*) = Fill<int>;
