"""Sorts `srcs` by what is done with each file."""

load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

CUDA_EXTENSIONS = ["cu", "cc", "cpp", "cxx", "c++", "C"]

_KINDS = {extension: kind for kind, extensions in {
    "c": "c s S asm",
    "cuda": " ".join(CUDA_EXTENSIONS),
    "headers": "cuh h hh hpp hxx h++ H inc inl ipp tcc tlh tli tpp txx def cuinl cuhpp",
    "libraries": "a lo so",
    "objects": "o",
    "supplied": "ptx cubin",
}.items() for extension in extensions.split(" ")}

def _kind(file):
    return _KINDS.get(file.extension) or ("libraries" if ".so." in file.basename else None)

def check_suffixes(ctx):
    """Refuses an item of `srcs` that has no known file. As in cc_library, a target may have others beside its sources.

    Args:
      ctx: The rule's context.
    """
    for target in ctx.attr.srcs:
        listed = target[DefaultInfo].files.to_list()
        if listed and not any([_kind(file) or file.is_directory for file in listed]):
            refuse(ctx, "srcs has {}, whose suffix is unknown. If it is included, move it to textual_hdrs.".format(listed[0].short_path))

def sort_sources(ctx, srcs):
    """Returns a struct of the lists of File `cuda`, `c`, `headers`, `objects`, `libraries`, and `supplied` for PTX and cubins.

    Args:
      ctx: The rule's context.
      srcs: A list of File.

    Returns:
      The struct.
    """
    files = {kind: [] for kind in _KINDS.values()}
    for file in {file: None for file in srcs}:
        kind = _kind(file)
        if file.is_directory and kind != "headers":
            refuse(ctx, ("srcs has the generated directory {}, but each source's actions must be known before the build. " +
                         "Have its rule declare each file, or move it to hdrs and #include its files from a .cu file.").format(file.short_path))
        elif kind:
            files[kind].append(file)
    return struct(**files)
