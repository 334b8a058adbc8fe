"""CudaPreprocess: the only device action that sees headers. While its output stays the same, no later one runs."""

load(":files.bzl", "declare_for")
load(":headers.bzl", "add_headers")
load(":run.bzl", "add_clang", "builder_args", "run_builder")

def preprocess(ctx, compilation, source, side):
    """Preprocesses a source.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      source: The File.
      side: A virtual arch, or "host".

    Returns:
      A struct of the Files `text` and, with clang, `macros`.
    """
    step = compilation.steps[side + ".preprocess"]
    text = declare_for(ctx, source, side + ".ii")
    unused = declare_for(ctx, source, side + ".unused")
    macros = declare_for(ctx, source, side + ".macros") if compilation.toolchain.clang else None
    args = builder_args(ctx)
    args.add(source, format = "--source=%s")
    args.add(step, format = "--step=%s")
    add_clang(args, compilation.toolchain)
    if macros:
        args.add(macros, format = "--macros=%s")
    else:
        args.add(compilation.host.compiler, format = "--host-compiler=%s")
    run_builder(
        ctx,
        "preprocess",
        args,
        mnemonic = "CudaPreprocess",
        doing = "Preprocessing {} ({})".format(source.short_path, side),
        inputs = [source, step] + add_headers(args, compilation, unused),
        outputs = [text, unused] + ([macros] if macros else []),
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return struct(macros = macros, text = text)
