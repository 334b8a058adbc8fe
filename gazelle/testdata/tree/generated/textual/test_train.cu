#define TESTING
#include "train.cu"

int main() { step<<<2, 1>>>(nullptr); }
