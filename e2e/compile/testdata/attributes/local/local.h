constexpr int kLocal = 3;
