// Costly for the front end and cheap for ptxas.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int SortAndSum(int count) {
  thrust::device_vector<int> numbers(count);
  thrust::sort(numbers.begin(), numbers.end());
  return thrust::reduce(numbers.begin(), numbers.end());
}
