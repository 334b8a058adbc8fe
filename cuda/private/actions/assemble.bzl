"""CudaAssemble: runs ptxas for one real arch."""

load(":files.bzl", "declare_for")
load(":messages.bzl", "hold_messages", "message_files")
load(":resources.bzl", "threads_for")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def assemble(ctx, compilation, source, arch, ptx):
    """Assembles PTX.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File that the PTX comes from.
      arch: A real arch. For a virtual one the PTX is only checked.
      ptx: The File.

    Returns:
      The cubin, or an empty File that stands for the check; and what `hold_messages` returned.
    """
    check_only = arch.startswith("compute_")
    output = declare_for(ctx, source, arch + (".checked" if check_only else ".cubin"))
    inputs = {"ptx": ptx, "ptxas": compilation.toolchain.tools.ptxas, "step": compilation.steps[arch + ".assemble"]}
    args = builder_args(ctx)
    for name, file in inputs.items():
        args.add(file, format = "--" + name + "=%s")
    args.add_all(compilation.named_inputs, format_each = "--named=%s")
    if check_only:
        args.add("--check-only")
    messages = hold_messages(ctx, compilation, args, source, "assemble", arch)
    run_builder(
        ctx,
        "assemble",
        args,
        mnemonic = "CudaAssemble",
        doing = "Assembling {} ({})".format(source.short_path, arch),
        inputs = inputs.values() + compilation.named_inputs,
        outputs = [output] + message_files(messages),
        threads = 1 if check_only else threads_for(ctx, compilation.options, "ptxas"),
        mappable = compilation.mappable or not compilation.named_inputs,
    )
    return output, messages
