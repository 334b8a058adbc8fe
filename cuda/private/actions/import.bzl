"""CudaImport: checks a prebuilt archive or object, and lists its device modules."""

load(":files.bzl", "declare_for", "source_name")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def read_prebuilt(ctx, file):
    """Reads prebuilt code.

    Args:
      ctx: The rule's context.
      file: An archive or an object.

    Returns:
      A struct of the `file`; `facts`, the File that lists its modules; and `entries`, C that registers
      what clang's new offload driver leaves unregistered.
    """
    facts, entries = declare_for(ctx, file, "modules"), declare_for(ctx, file, file.basename + ".entries.c")
    args = builder_args(ctx).add(file, format = "--input=%s").add(source_name(file), format = "--source-name=%s").add(entries, format = "--entries=%s")
    run_builder(ctx, "import", args, mnemonic = "CudaImport", doing = "Reading " + file.short_path, inputs = [file], outputs = [facts, entries])
    return struct(entries = entries, facts = facts, file = file)
