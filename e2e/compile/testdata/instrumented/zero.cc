struct InDeps { int depth; } in_deps;
int Zero() { return in_deps.depth; }
