"""The DefaultInfo that the rules share."""

visibility("//cuda/...")

def data_runfiles(ctx):
    """Returns the runfiles of `data` and of the dependencies."""
    targets = ctx.attr.data + ctx.attr.deps + getattr(ctx.attr, "implementation_deps", [])
    return ctx.runfiles(files = ctx.files.data).merge_all([target[DefaultInfo].default_runfiles for target in targets])

def default_info(ctx, files):
    """Returns a DefaultInfo with `files`, and with `data_runfiles`."""
    return DefaultInfo(files = depset(files), runfiles = data_runfiles(ctx))
