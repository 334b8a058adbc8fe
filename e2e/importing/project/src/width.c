int base_width(void) { return WIDTH; }
