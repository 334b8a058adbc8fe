int never_linked() { return 0; }
