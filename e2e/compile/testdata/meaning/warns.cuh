#define NARROW(x) x = 1.5
#if NOWHERE
#endif
