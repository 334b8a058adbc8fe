#if defined(__cplusplus) || !defined(ONLY_C) || !defined(LOCAL)
#error the wrong macros reached a C source
#endif

int in_c(void) { return SECOND; }
