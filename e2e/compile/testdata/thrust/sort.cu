// CUB puts the arch list in the names of its kernels, so this works only if every action was given the same list.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

int main() {
  thrust::device_vector<unsigned char> keys(100000);
  thrust::sort(keys.begin(), keys.end());
}
