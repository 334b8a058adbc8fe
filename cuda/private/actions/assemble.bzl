"""CudaAssemble: runs ptxas for one real arch."""

load(":files.bzl", "declare_for")
load(":run.bzl", "builder_args", "run_builder")

def assemble(ctx, compilation, source, arch, ptx):
    """Assembles PTX.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      source: The File that the PTX comes from.
      arch: A real arch. For a virtual one the PTX is only checked.
      ptx: The File.

    Returns:
      The cubin, or an empty File that stands for the check.
    """
    check_only = arch.startswith("compute_")
    output = declare_for(ctx, source, arch + (".checked" if check_only else ".cubin"))
    inputs = {"ptx": ptx, "ptxas": compilation.toolchain.tools.ptxas, "step": compilation.steps[arch + ".assemble"]}
    args = builder_args(ctx)
    for name, file in inputs.items():
        args.add(file, format = "--" + name + "=%s")
    if check_only:
        args.add("--check-only")
    run_builder(
        ctx,
        "assemble",
        args,
        mnemonic = "CudaAssemble",
        doing = "Assembling {} ({})".format(source.short_path, arch),
        inputs = inputs.values(),
        outputs = [output],
    )
    return output
