#define SELF(x) x == 1
#if NOWHERE
#endif
