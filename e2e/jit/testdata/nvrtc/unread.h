// Declared, and not included.
