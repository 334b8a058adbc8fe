__global__ void Whole() {}
int main() { Whole<<<1, 1>>>(); }
