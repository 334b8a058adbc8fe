"""CudaEmbed: makes a C array of a module file."""

load(":files.bzl", "declare")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def embed(ctx, *, module, symbol, cpu, header):
    """Writes a data object that defines `symbol`, and the `header` that declares it.

    Args:
      ctx: The rule's context.
      module: The File to embed.
      symbol: The array's name.
      cpu: The target's CPU.
      header: The File to write.

    Returns:
      The object.
    """
    output = declare(ctx, symbol + ".o")
    args = builder_args(ctx)
    args.add(module, format = "--input=%s")
    args.add(symbol, format = "--symbol=%s")
    args.add(cpu, format = "--cpu=%s")
    args.add(header, format = "--header=%s")
    run_builder(ctx, "embed", args, mnemonic = "CudaEmbed", doing = "Embedding " + module.basename, inputs = [module], outputs = [output, header])
    return output
