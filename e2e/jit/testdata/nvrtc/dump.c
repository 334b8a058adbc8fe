#include <stdio.h>
#include <string.h>

#include "nvrtc/names.h"

int main(void) {
  const char* odd = "";
  printf("%s\noptions:", kNames.name);
  for (int i = 0; i < kNames.num_options; i++) printf(" %s", kNames.options[i]);
  printf("\nheaders:");
  for (int i = 0; i < kNames.num_headers; i++) {
    printf(" %s", kNames.include_names[i]);
    if (strstr(kNames.include_names[i], "odd")) odd = kNames.headers[i];
  }
  printf("\n%s", odd);
}
