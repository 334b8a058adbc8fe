"""CudaChoose finds which of the PTX and cubin files in `srcs` each arch takes. A CudaAssemble then makes that arch's image."""

load(":files.bzl", "declare", "declare_for", "source_name")
load(":messages.bzl", "hold_messages", "message_files")
load(":resources.bzl", "threads_for")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def _file_arg(file):
    return "--file={}\t{}".format(source_name(file), file.path)

def _file_args(ctx, files, is_library):
    return builder_args(ctx).add_all(files, map_each = _file_arg).add_all(["--library"] if is_library else [])

def choose(ctx, files, archs, *, is_library, rdc):
    """Fails the build if the files do not suit the archs.

    Args:
      ctx: The rule's context.
      files: The PTX and cubin Files.
      archs: The real and virtual archs that need an image.
      is_library: False if the files are one module.
      rdc: Whether the images are relocatable.

    Returns:
      A dict from each arch to the File that says what it takes.
    """
    choices = {arch: declare(ctx, "supplied/{}.choice".format(arch)) for arch in archs}
    args = _file_args(ctx, files, is_library).add_all(["--rdc"] if rdc else [])
    for arch, file in choices.items():
        args.add(file, format = "--choice=" + arch + "\t%s")
    run_builder(ctx, "choose", args, mnemonic = "CudaChoose", doing = "Matching PTX and cubins with archs", inputs = files, outputs = choices.values())
    return choices

def assemble_chosen(ctx, compilation, files, arch, *, choice, step, is_library):
    """Makes an arch's image from whichever of `files` it takes.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      files: All the Files of a module, or one of a library's.
      arch: A real arch, or a virtual one whose PTX is embedded.
      choice: What `choose` returned for the arch.
      step: The plan's File for ptxas.
      is_library: Whether a device link takes the image.

    Returns:
      The cubin or PTX, which for a module is empty if no file suits; and what `hold_messages` returned.
    """
    output = declare_for(ctx, files[0], arch + (".ptx" if arch.startswith("compute_") else ".cubin"))
    inputs = {"choice": choice, "ptxas": compilation.toolchain.tools.ptxas, "step": step}
    args = _file_args(ctx, files, is_library).add(arch, format = "--arch=%s")
    for name, file in inputs.items():
        args.add(file, format = "--" + name + "=%s")
    args.add_all(compilation.named_inputs, format_each = "--named=%s")
    messages = hold_messages(ctx, compilation, args, files[0], "assemble", arch)
    run_builder(
        ctx,
        "take-chosen",
        args,
        mnemonic = "CudaAssemble",
        doing = "Assembling {} ({})".format(files[0].short_path if len(files) == 1 else "PTX", arch),
        inputs = files + inputs.values() + compilation.named_inputs,
        outputs = [output] + message_files(messages),
        threads = 1 if arch.startswith("compute_") else threads_for(ctx, compilation.options, "ptxas"),
        mappable = compilation.mappable or not compilation.named_inputs,
    )
    return output, messages
