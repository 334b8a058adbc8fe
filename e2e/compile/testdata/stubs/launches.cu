template <class T> __global__ void Fill(T* p);

__global__ void Add(int* p) { *p += 1; }
__global__ void Sub(int* p) { *p -= 1; }
__global__ void Early() {}

// clang gives an inline variable's initialiser a section of its own.
inline int shared = (Early<<<1, 1>>>(), 0);
static int own = (Early<<<1, 1>>>(), 0);

int main() {
  Add<<<1, 1>>>(nullptr);
  Sub<<<1, 1>>>(nullptr);
  Fill<int><<<1, 1>>>(nullptr);
}
