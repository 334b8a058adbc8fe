__global__ void Fetch(cudaTextureObject_t texture, float* out) { *out = tex2D<float>(texture, out[1], out[2]); }

int main() { Fetch<<<1, 1>>>(0, nullptr); }
