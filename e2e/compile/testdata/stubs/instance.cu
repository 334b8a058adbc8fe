template <class T> __global__ void Scale(T* p) { *p *= ID; }

void NAME() { Scale<float><<<ID, 1>>>(nullptr); }
