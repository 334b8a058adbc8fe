"""The functions of `@cuda//:defs.bzl`, which are rules_cuda's."""

load(":releases.bzl", "version_key")

# Repositories that the module extension makes load this file.
visibility("public")

def toolkit_conditions(versions, installed):
    """Returns the functions.

    Args:
      versions: The toolkits' versions, oldest first. Empty if none was found.
      installed: Whether the toolkit is installed, and not downloaded.

    Returns:
      A struct of functions.
    """

    def if_cuda_toolkit_version_ge(version, if_true, if_false = []):
        values = {each: if_true if version_key(each) >= list(version) else if_false for each in versions}
        if len(values) < 2:
            return values.values()[0] if values else if_false
        values |= {".".join(each.split(".")[:2]): value for each, value in values.items()}
        return select({Label("@cuda//:version." + each): value for each, value in values.items()} | {"//conditions:default": values[versions[-1]]})

    def if_cuda_clang(if_true, if_false = []):
        return select({Label("//cuda:compiler_is_clang"): if_true, "//conditions:default": if_false})

    return struct(
        if_cuda_clang = if_cuda_clang,
        if_cuda_toolkit_version_ge = if_cuda_toolkit_version_ge,
        if_deliverable_cuda_toolkit = lambda if_true, if_false = []: if_false if installed else if_true,
        if_local_cuda_toolkit = lambda if_true, if_false = []: if_true if installed else if_false,
    )
