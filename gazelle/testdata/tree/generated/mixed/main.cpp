void convert(float *values);

int main() { convert(nullptr); }
