"""CudaParseHeader: checks that a header compiles alone, on one side."""

load(":files.bzl", "add_source", "declare_for")
load(":headers.bzl", "add_headers")
load(":preprocess_only.bzl", "add_preprocessor")
load(":run.bzl", "builder_args", "run_builder")

def parse_header(ctx, compilation, header, side):
    """Parses a header.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      header: The File.
      side: A virtual arch, or "host".

    Returns:
      An empty File, for the `_validation` output group.
    """
    output, unused = declare_for(ctx, header, side + ".parsed"), declare_for(ctx, header, side + ".parsed.unused")
    args = builder_args(ctx)
    add_source(args, header)
    inputs = [header] + add_preprocessor(args, compilation, side) + add_headers(args, compilation, unused)
    if not compilation.toolchain.clang:
        tools = compilation.toolchain.tools
        if side == "host":
            files = {"front-end": tools.cudafe, "front-end-step": compilation.steps["host"]}
        else:
            files = {"front-end": tools.cicc, "front-end-step": compilation.steps[side + ".codegen"], "libdevice": tools.libdevice}
        for name, file in files.items():
            args.add(file, format = "--" + name + "=%s")
        inputs += files.values()
    run_builder(
        ctx,
        "parse-header",
        args,
        mnemonic = "CudaParseHeader",
        doing = "Parsing {} ({})".format(header.short_path, side),
        inputs = inputs,
        outputs = [output, unused],
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return output
