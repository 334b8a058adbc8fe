"""The arguments and inputs of the actions that read a source and its headers."""

def _any_configuration(directory):
    # Path mapping rewrites Files and not strings, so the builder fills the configuration in from the headers' paths.
    if not directory.startswith("bazel-out/"):
        return directory
    return "bazel-out/*/" + directory.split("/", 2)[2]

def add_headers(args, compilation, unused_list):
    """Adds the macros, include directories and headers of a target.

    Args:
      args: The action's Args.
      compilation: The target's compilation; see rules/compile.bzl.
      unused_list: The File that will list the headers that were not read.

    Returns:
      The inputs that this needs.
    """
    context, toolkit = compilation.context, compilation.toolchain.headers
    args.add_all(context.defines, format_each = "--define=%s")
    args.add_all(compilation.local_defines, format_each = "--define=%s")
    for flag, directories in [
        ("iquote", context.quote_includes),
        ("include-dir", context.includes),
        ("isystem", context.system_includes),
        ("isystem", context.external_includes),
        ("isystem", toolkit.includes),
        ("isystem", toolkit.system_includes),
        ("isystem", toolkit.external_includes),
    ]:
        args.add_all(directories, map_each = _any_configuration, format_each = "--" + flag + "=%s")
    args.add_all(context.headers, format_each = "--header=%s", expand_directories = False)
    args.add(unused_list, format = "--unused-list=%s")
    return [context.headers, toolkit.headers, compilation.toolchain.clang_files] + compilation.inputs
