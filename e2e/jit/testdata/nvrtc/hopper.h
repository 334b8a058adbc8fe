constexpr int hopper = 1;
