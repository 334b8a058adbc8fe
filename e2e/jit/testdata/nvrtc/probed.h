// Only asked about.
