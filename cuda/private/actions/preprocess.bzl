"""CudaPreprocess: takes what a source needs from its headers. While its outputs stay the same, no later action runs."""

load(":files.bzl", "declare_for")
load(":headers.bzl", "add_headers")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def _preprocess_group(ctx, compilation, source, outputs, codegen_headers):
    sides = outputs.keys()
    steps = [compilation.steps[side + ".preprocess"] for side in sides]
    unused, machine = declare_for(ctx, source, sides[0] + ".unused"), declare_for(ctx, source, sides[0] + ".machine")
    args = builder_args(ctx)
    args.add(source, format = "--source=%s")
    for flag, values in {"codegen-headers": codegen_headers, "machine-headers": [machine], "preprocessed": outputs.values(), "side": sides, "step": steps}.items():
        args.add_all(values, format_each = "--" + flag + "=%s")
    tools = add_tools(args, compilation.toolchain, "read", compilation.host)
    messages = [each for side in sides for each in hold_messages(ctx, compilation, args, source, "preprocess", side)]
    run_builder(
        ctx,
        "preprocess",
        args,
        mnemonic = "CudaPreprocess",
        doing = "Preprocessing {} ({})".format(source.short_path, ", ".join(sides)),
        inputs = [source] + steps + codegen_headers + tools + add_headers(args, compilation, unused),
        outputs = outputs.values() + [unused, machine] + message_files(messages),
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return machine, messages

def preprocess(ctx, compilation, source, groups, *, suffix, codegen_headers = []):
    """Preprocesses a source for some sides.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      groups: Lists of virtual archs, or [["host"]]. Each action costs a sandbox with all the headers, so those of a list share one.
      suffix: The suffix of what it writes.
      codegen_headers: A list that may have a File, which names the headers that code generation has among its own inputs.

    Returns:
      A struct of `files`, a dict from each side to a File; `messages`, a list of what `hold_messages` returned; and `machine`,
      a list of the Files that say which headers of the machine were read.
    """
    files, machine, messages = {}, [], []
    for sides in groups:
        outputs = {side: declare_for(ctx, source, side + suffix) for side in sides}
        digests, more = _preprocess_group(ctx, compilation, source, outputs, codegen_headers)
        files, machine, messages = files | outputs, machine + [digests], messages + more
    return struct(files = files, machine = machine, messages = messages)

def in_groups(archs, size):
    """Cuts a list into lists of at most `size`."""
    return [archs[i:i + size] for i in range(0, len(archs), size)]
