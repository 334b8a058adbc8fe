extern "C" int entry();

int main() { return entry() != 42; }
