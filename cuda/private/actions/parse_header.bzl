"""CudaParseHeader: checks that a header compiles alone, on one side."""

load(":files.bzl", "add_source", "declare_for")
load(":headers.bzl", "add_headers", "add_side")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def parse_header(ctx, compilation, header, side):
    """Parses a header.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      header: The File.
      side: A virtual arch, or "host".

    Returns:
      An empty File, for the `_validation` output group.
    """
    output, unused = declare_for(ctx, header, side + ".parsed"), declare_for(ctx, header, side + ".parsed.unused")
    args = builder_args(ctx)
    add_source(args, header)
    next_step = compilation.steps[compilation.toolchain.backend.host_steps.parse if side == "host" else side + ".codegen"]
    args.add(next_step, format = "--next-step=%s")
    tools = add_side(args, compilation, side, "parse_host" if side == "host" else "parse_device")
    run_builder(
        ctx,
        "parse-header",
        args,
        mnemonic = "CudaParseHeader",
        doing = "Parsing {} ({})".format(header.short_path, side),
        inputs = [header, next_step] + tools + add_headers(args, compilation, unused),
        outputs = [output, unused],
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return output
