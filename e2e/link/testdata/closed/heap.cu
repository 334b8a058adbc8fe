__global__ void Heap(int** out) { *out = new int; }
int main() {}
