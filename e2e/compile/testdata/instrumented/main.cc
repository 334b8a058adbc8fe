int Sign(int);
int Zero();
int main() { return Sign(4) + Zero() != 1; }
