#include "scene.h"

int main() { draw(); }
