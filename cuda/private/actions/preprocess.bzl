"""CudaPreprocess: the only device action that sees headers. While its outputs stay the same, no later one runs."""

load(":files.bzl", "declare_for")
load(":headers.bzl", "add_headers")
load(":run.bzl", "add_clang", "builder_args", "run_builder")

# Compiling nvcc's host side takes about as long as preprocessing this many times.
_OLDER_ARCHS_PER_ACTION = 5

def preprocess(ctx, compilation, source, sides):
    """Preprocesses a source for each side in turn, in one action.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      source: The File.
      sides: A list of virtual archs, or ["host"].

    Returns:
      A dict from each side to a struct of the Files `text` and, with clang, `macros`.
    """
    clang = compilation.toolchain.clang
    steps = [compilation.steps[side + ".preprocess"] for side in sides]
    texts = [declare_for(ctx, source, side + ".ii") for side in sides]
    macros = [declare_for(ctx, source, side + ".macros") for side in sides] if clang else []
    unused = declare_for(ctx, source, sides[0] + ".unused")
    args = builder_args(ctx)
    args.add(source, format = "--source=%s")
    for flag, values in {"macros": macros, "side": sides, "step": steps, "text": texts}.items():
        args.add_all(values, format_each = "--" + flag + "=%s")
    add_clang(args, compilation.toolchain)
    if not clang:
        args.add(compilation.host.compiler, format = "--host-compiler=%s")
    run_builder(
        ctx,
        "preprocess",
        args,
        mnemonic = "CudaPreprocess",
        doing = "Preprocessing {} ({})".format(source.short_path, ", ".join(sides)),
        inputs = [source] + steps + add_headers(args, compilation, unused),
        outputs = texts + macros + [unused],
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return {side: struct(macros = macros[i] if clang else None, text = texts[i]) for i, side in enumerate(sides)}

def preprocess_archs(ctx, compilation, source, host_side):
    """Preprocesses a source for every virtual arch.

    Each action costs a sandbox with all the headers. nvcc's host side waits for the newest arch alone, so the
    older ones have time to share an action. Otherwise sharing would make the build longer.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      source: The File.
      host_side: Whether the source's host side is compiled too.

    Returns:
      What `preprocess` does.
    """
    archs = [front.virtual for front in compilation.options.front_ends]
    older = archs[:-1]
    size = _OLDER_ARCHS_PER_ACTION if host_side and not compilation.toolchain.clang else 1
    preprocessed = {}
    for sides in [older[i:i + size] for i in range(0, len(older), size)] + [archs[-1:]]:
        preprocessed.update(preprocess(ctx, compilation, source, sides))
    return preprocessed
