#include <any_vendor.h>

int main() { return CUresult(0); }
