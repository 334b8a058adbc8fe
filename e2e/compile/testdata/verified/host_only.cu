template <class T> __global__ void Fill(T* p) { *p = 1; }

int main() {
  Fill<float><<<1, 1>>>(nullptr);
#ifndef __CUDA_ARCH__
  Fill<int><<<1, 1>>>(nullptr);
#endif
}
