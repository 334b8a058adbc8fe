#include <stdio.h>
#include <stdlib.h>

#include "attributes/library.h"

#if defined(LOCAL) || defined(FROM_HIDDEN) || __has_include("attributes/hidden.h") || __has_include(<local.h>)
#error something private reached a dependent
#endif

int main(int, char** argv) {
  char line[100] = "";
  FILE* file = fopen(DATA, "r");
  if (!file || !fgets(line, sizeof line, file)) return 1;
  printf("%d, %s, %s, repository '%s', %s", launch(), argv[1], getenv("VARIABLE"), BAZEL_CURRENT_REPOSITORY, line);
}
