#if __COUNTER__ < __COUNTER__
#endif
template <int Id> __global__ void Numbered(int* p) { *p = Id; }

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
namespace PASTE(v, ARCHS) { __global__ void ByDefine() {} }
namespace PASTE(w, PASTE(__CUDA_ARCH, _LIST__)) { __global__ void ByPaste() {} }

int main() {
  Numbered<__COUNTER__><<<1, 1>>>(nullptr);
  v800::ByDefine<<<1, 1>>>();
  w800::ByPaste<<<1, 1>>>();
}
