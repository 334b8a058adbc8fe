constexpr int kTextual = 2;
