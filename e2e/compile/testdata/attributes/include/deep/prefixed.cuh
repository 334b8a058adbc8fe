constexpr int kPrefixed = 1;
