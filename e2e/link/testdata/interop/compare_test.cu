#include <cstdio>

#include "interop/middle.h"

// Compares middle() with the number in a file.
int main(int, char** argv) {
  int want = 0;
  FILE* file = fopen(argv[1], "r");
  if (!file || fscanf(file, "%d", &want) != 1) return 2;
  const int got = middle();
  printf("got %d, want %d\n", got, want);
  return got != want;
}
