void Plain();
void RunWhole();
void RunTop();

extern "C" void Run() {
  Plain();
#ifdef WHOLE
  RunWhole();
#endif
#ifdef TOP
  RunTop();
#endif
}
