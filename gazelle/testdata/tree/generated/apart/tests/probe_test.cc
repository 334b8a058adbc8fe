#include <generated/apart/probe/probe.h>

int main() { probe(nullptr); }
