constexpr int first = 1;
