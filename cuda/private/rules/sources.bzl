"""Sorts `srcs` by what is done with each file."""

load("//cuda/private:labels.bzl", "refuse")

_KINDS = {extension: kind for kind, extensions in {
    "c": "c s S",
    "cuda": "cu cc cpp cxx c++ C",
    "headers": "cuh h hh hpp hxx h++ H inc inl ipp tcc tpp txx def cuinl cuhpp",
    "libraries": "a lo so",
    "objects": "o",
}.items() for extension in extensions.split(" ")}

def sort_sources(ctx):
    """Returns a struct of the lists of File `cuda`, `c`, `headers`, `objects` and `libraries`.

    Args:
      ctx: The rule's context.

    Returns:
      The struct.
    """
    files = {kind: [] for kind in _KINDS.values()}
    for file in {file: None for file in ctx.files.srcs}:
        kind = "libraries" if ".so." in file.basename else _KINDS.get(file.extension)
        if file.is_directory and kind != "headers":
            refuse(ctx.label, ("srcs has the generated directory {}, but each source's actions must be known before the build. " +
                               "Have its rule declare each file, or move it to hdrs and #include its files from a .cu file.").format(file.short_path))
        elif kind:
            files[kind].append(file)
        elif file.is_source:
            refuse(ctx.label, "srcs has {}, whose suffix is unknown. If it is included, move it to textual_hdrs.".format(file.short_path))
    return struct(**files)
