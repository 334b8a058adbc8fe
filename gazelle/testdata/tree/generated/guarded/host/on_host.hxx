inline __host__ __device__ int lane() { return 0; }
