#define SELF(x) x == x
#if NOWHERE
#endif
