constexpr int chosen = 1;
