"""CudaPreprocess: takes what a source needs from its headers. While its outputs stay the same, no later action runs."""

load(":files.bzl", "declare_for")
load(":headers.bzl", "add_headers")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def preprocess(ctx, compilation, source, sides):
    """Preprocesses a source for each side in turn, in one action.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      sides: A list of virtual archs, or ["host"].

    Returns:
      A dict from each side to a File, and what `hold_messages` returned.
    """
    steps = [compilation.steps[side + ".preprocess"] for side in sides]
    outputs = [declare_for(ctx, source, side + compilation.toolchain.backend.preprocessed_suffix) for side in sides]
    unused = declare_for(ctx, source, sides[0] + ".unused")
    args = builder_args(ctx)
    args.add(source, format = "--source=%s")
    for flag, values in {"preprocessed": outputs, "side": sides, "step": steps}.items():
        args.add_all(values, format_each = "--" + flag + "=%s")
    tools = add_tools(args, compilation.toolchain, "read", compilation.host)

    # The facts of a precompiled header spare the action from reading what the header holds.
    precompiled = compilation.precompiled.get(sides[0]) if len(sides) == 1 else None
    facts = [precompiled.facts] if precompiled else []
    args.add_all(facts, format_each = "--pch-facts=%s")
    codegen_headers = compilation.toolchain.backend.codegen_headers
    lists = [codegen_headers.list] if codegen_headers else []
    args.add_all(lists, format_each = "--codegen-headers=%s")
    messages = [each for side in sides for each in hold_messages(ctx, compilation, args, source, "preprocess", side)]
    run_builder(
        ctx,
        "preprocess",
        args,
        mnemonic = "CudaPreprocess",
        doing = "Preprocessing {} ({})".format(source.short_path, ", ".join(sides)),
        inputs = [source] + steps + facts + lists + tools + add_headers(args, compilation, unused),
        outputs = outputs + [unused] + message_files(messages),
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return dict(zip(sides, outputs)), messages

def preprocess_archs(ctx, compilation, source, host_side):
    """Preprocesses a source for every virtual arch.

    Each action costs a sandbox with all the headers, so a back end may let the older archs share one.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      host_side: Whether the source's host side is compiled too.

    Returns:
      What `preprocess` does.
    """
    archs = [front.virtual for front in compilation.options.front_ends]
    older = archs[:-1]
    size = compilation.toolchain.backend.older_archs_per_preprocess if host_side else 1
    preprocessed, messages = {}, []
    for sides in [older[i:i + size] for i in range(0, len(older), size)] + [archs[-1:]]:
        files, more = preprocess(ctx, compilation, source, sides)
        preprocessed, messages = preprocessed | files, messages + more
    return preprocessed, messages
