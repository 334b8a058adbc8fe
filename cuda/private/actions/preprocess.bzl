"""CudaPreprocess: takes what a source needs from its headers. While its outputs stay the same, no later action runs."""

load(":files.bzl", "declare_for")
load(":headers.bzl", "add_headers")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def preprocess(ctx, compilation, source, sides):
    """Preprocesses a source for each side, in one action.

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
    facts = {side: compilation.precompiled[side].facts for side in sides if compilation.precompiled.get(side)}
    for side, file in facts.items():
        args.add(file, format = "--pch-facts=" + side + "\t%s")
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
        inputs = [source] + steps + facts.values() + lists + tools + add_headers(args, compilation, unused),
        outputs = outputs + [unused] + message_files(messages),
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return dict(zip(sides, outputs)), messages

def in_groups(archs, size):
    """Cuts a list into lists of at most `size`."""
    return [archs[i:i + size] for i in range(0, len(archs), size)]

def preprocess_archs(ctx, compilation, source, host_side):
    """Preprocesses a source for every virtual arch.

    Each action costs a sandbox with all the headers, so a back end may let some archs share one.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      host_side: Whether the source's host side is compiled too.

    Returns:
      What `preprocess` does.
    """
    archs = [front.virtual for front in compilation.options.front_ends]
    preprocessed, messages = {}, []
    for sides in compilation.toolchain.backend.preprocess_groups(archs, host_side):
        files, more = preprocess(ctx, compilation, source, sides)
        preprocessed, messages = preprocessed | files, messages + more
    return preprocessed, messages
