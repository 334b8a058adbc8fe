"""CudaArchive: merges static libraries into one."""

load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def merge_archives(ctx, archives, output):
    """Writes the members of a list of static libraries to `output`."""
    args = builder_args(ctx).add_all(archives, format_each = "--input=%s")
    run_builder(ctx, "archive", args, mnemonic = "CudaArchive", doing = "Merging static libraries", inputs = archives, outputs = [output])
