// Nothing calls this, and a library must hold it all the same.
extern "C" void Idle() {}
