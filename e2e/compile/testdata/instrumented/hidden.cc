struct InImplementationDeps { int depth; } hidden;
