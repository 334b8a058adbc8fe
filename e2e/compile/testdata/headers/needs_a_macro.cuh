__device__ inline ELEMENT Zero() { return 0; }
