// It has no guard, so it must be included only once.
enum { kForHost = 7 };
