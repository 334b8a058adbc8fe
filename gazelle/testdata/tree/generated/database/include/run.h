const char *run();
