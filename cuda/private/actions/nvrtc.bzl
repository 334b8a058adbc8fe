"""CudaNvrtcEmbed collects the headers that NVRTC reads for a source. CudaNvrtcCheck compiles the result."""

load(":files.bzl", "add_source", "declare")
load(":headers.bzl", "add_headers")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def _add_tool(args, tool):
    program = tool[DefaultInfo].files_to_run.executable
    args.add(program, format = "--nvrtc=%s")

    # The program finds the libraries by their paths from its own.
    return [program, tool[DefaultInfo].default_runfiles.files]

def nvrtc_embed(ctx, compilation, source, *, tool, archs, symbol, header):
    """Writes C++ that defines `symbol`, and the `header` that declares it.

    Args:
      ctx: The rule's context.
      compilation: What `add_headers` needs of a compilation, and `mappable`.
      source: The File.
      tool: The Target //tools/nvrtc.
      archs: The archs whose headers to embed.
      symbol: The variable's name.
      header: The File to write.

    Returns:
      The C++ source, and the File that `nvrtc_check` takes.
    """
    program, definition, unused = [declare(ctx, symbol + suffix) for suffix in [".nvrtc", ".cc", ".unused"]]
    args = builder_args(ctx)
    add_source(args, source)
    args.add_all(archs, format_each = "--arch=%s")
    args.add_all(compilation.spec.copts, format_each = "--copt=%s")
    args.add(symbol, format = "--symbol=%s")
    args.add(header, format = "--declaration=%s")
    args.add(definition, format = "--definition=%s")
    run_builder(
        ctx,
        "nvrtc-embed",
        args,
        mnemonic = "CudaNvrtcEmbed",
        doing = "Embedding {} with its headers".format(source.short_path),
        inputs = [source] + _add_tool(args, tool) + add_headers(args, compilation, unused),
        outputs = [program, header, definition, unused],
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return definition, program

def nvrtc_check(ctx, source, program, *, tool, arch):
    """Compiles what `nvrtc_embed` wrote.

    Args:
      ctx: The rule's context.
      source: The File that was embedded.
      program: What `nvrtc_embed` returned.
      tool: The Target //tools/nvrtc.
      arch: A real or a virtual arch.

    Returns:
      An empty File that stands for the check.
    """
    output = declare(ctx, arch + ".checked")
    args = builder_args(ctx)
    args.add(program, format = "--program=%s")
    args.add(arch, format = "--arch=%s")
    run_builder(
        ctx,
        "nvrtc-check",
        args,
        mnemonic = "CudaNvrtcCheck",
        doing = "Checking {} with NVRTC ({})".format(source.short_path, arch),
        inputs = [program] + _add_tool(args, tool),
        outputs = [output],
    )
    return output
