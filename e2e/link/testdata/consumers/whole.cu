__global__ void Whole() {}
void RunWhole() { Whole<<<1, 1>>>(); }
