#include <cstring>

#include "mm.cuh"

int main() {
  mm<1>();
  return std::strcmp(GREETING, "it's $5 \"now\"");
}
