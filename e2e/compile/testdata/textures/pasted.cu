// No search of this text finds the function's name.
#define FETCH(dimensions) tex##dimensions##D<float>

__global__ void Fetch(cudaTextureObject_t texture, float* out) { *out = FETCH(2)(texture, out[1], out[2]); }

int main() { Fetch<<<1, 1>>>(0, nullptr); }
