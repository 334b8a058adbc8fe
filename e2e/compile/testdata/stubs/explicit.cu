template <class T> __global__ void Fill(T* p) { *p = 1; }
template __global__ void Fill<int>(int*);

// The first source of the program launches before the second has run any initialiser.
__global__ void First() {}
static int first = (First<<<1, 1>>>(), 0);
