"""CudaLayering: checks that what a file includes, on one side, comes from its target or a direct dependency.

It runs the preprocessor again. A dependency file does not say who included what, and CudaPreprocess
leaves no trace of a directive whose header had been read before.
"""

load(":files.bzl", "add_source", "declare_for")
load(":headers.bzl", "add_headers", "add_side")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def _as_in_deps(label):
    # A canonical name ends in the one that a module sees by default: "zlib+", "rules_x++extension+name".
    repository = label.workspace_name.replace("~", "+").rstrip("+").rpartition("+")[2]
    return "{}//{}:{}".format("@" + repository if repository else "", label.package, label.name)

def _owner_flags(owner):
    label = _as_in_deps(owner.label)
    return [
        "--{}={}\t{}".format(flag, label, file.path)
        for flag, files in [("public", owner.public), ("private", owner.private)]
        for file in files
    ]

def check_layering(ctx, compilation, file, side, layers):
    """Checks the includes of a file, and of the target's own headers that it reaches.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      file: A source or a header.
      side: A virtual arch, or "host".
      layers: A struct of depsets: the target's `own` headers, the others that are `allowed`, and
        the `owners` of `HeaderOwnersInfo`.

    Returns:
      An empty File, for the `_validation` output group.
    """
    output, unused = declare_for(ctx, file, side + ".layering"), declare_for(ctx, file, side + ".layering.unused")
    args = builder_args(ctx)
    add_source(args, file)
    args.add_all(layers.own, format_each = "--own=%s", expand_directories = False)
    args.add_all(layers.allowed, format_each = "--allowed=%s", expand_directories = False)
    args.add_all(layers.owners, map_each = _owner_flags)
    run_builder(
        ctx,
        "layering",
        args,
        mnemonic = "CudaLayering",
        doing = "Checking the includes of {} ({})".format(file.short_path, side),
        inputs = [file] + add_side(args, compilation, side, "read") + add_headers(args, compilation, unused),
        outputs = [output, unused],
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return output
