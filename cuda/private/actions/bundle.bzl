"""CudaBundle: packs the images of every arch into a fatbin."""

load(":files.bzl", "add_source")
load(":messages.bzl", "message_files")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def bundle(ctx, *, toolchain, step, images, output, source = None, cpu = None, rdc = False, supplied = False, after = [], messages = []):
    """Bundles images.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      step: The plan's File.
      images: A list of pairs of an arch and a File.
      output: The File to write.
      source: The File that the images come from, unless they were linked.
      cpu: If set, the output is a data object for this CPU, and not a bare fatbin.
      rdc: Whether the images are relocatable.
      supplied: Whether the images come from PTX or cubins in `srcs`, and so may be for other archs than `images` says.
      after: Files that stand for checks that must pass first.
      messages: The warnings to print, as `hold_messages` returned them.
    """
    args = builder_args(ctx)
    args.add(toolchain.tools.fatbinary, format = "--fatbinary=%s")
    args.add(step, format = "--step=%s")
    for arch, file in images:
        args.add(file, format = "--image=" + arch + "\t%s")
    for each in messages:
        args.add(each.file, format = "--print=" + each.step + "\t" + each.side + "\t%s")
    if source:
        add_source(args, source)
    if cpu:
        args.add(cpu, format = "--cpu=%s")
    if rdc:
        args.add("--rdc")
    if supplied:
        args.add("--supplied")
    run_builder(
        ctx,
        "bundle",
        args,
        mnemonic = "CudaBundle",
        doing = "Bundling " + (source.short_path if source else "linked device code"),
        inputs = [toolchain.tools.fatbinary, step] + [file for _, file in images] + after + message_files(messages),
        outputs = [output],
    )
