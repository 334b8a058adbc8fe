"""CudaImport: checks a prebuilt archive or object, and lists its device modules."""

load(":files.bzl", "declare_for")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def read_prebuilt(ctx, file):
    """Reads prebuilt code.

    Args:
      ctx: The rule's context.
      file: An archive or an object.

    Returns:
      The File that lists its modules.
    """
    facts = declare_for(ctx, file, "modules")
    args = builder_args(ctx).add(file, format = "--input=%s")
    run_builder(ctx, "import", args, mnemonic = "CudaImport", doing = "Reading " + file.short_path, inputs = [file], outputs = [facts])
    return facts
