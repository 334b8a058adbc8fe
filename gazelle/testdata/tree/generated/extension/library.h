extern int operators;

#define TORCH_LIBRARY(name) static int name = ++operators
