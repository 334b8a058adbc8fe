__global__ void Child() {}
__global__ void Parent() { Child<<<1, 1, 0, cudaStreamTailLaunch>>>(); }
int main() {}
