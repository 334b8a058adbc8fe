"""The arguments and inputs of the actions that read a source and its headers."""

load(":run.bzl", "add_tools")

visibility("//cuda/...")

def _any_configuration(directory):
    # Path mapping rewrites Files and not strings, so the builder fills the configuration in from the headers' paths.
    if not directory.startswith("bazel-out/"):
        return directory
    return "bazel-out/*/" + directory.split("/", 2)[2]

def _header_flag(file):
    # A generated directory may gain a header that the source would read.
    return ("--always-used=" if file.is_directory else "--header=") + file.path

def _repository_or_file(file):
    # A hermetic toolchain has thousands of files, nearly all in a few repositories.
    return file.owner.workspace_root if file.is_source and file.owner.workspace_root else file.path

def add_toolkit(args, toolkit):
    """Adds the include directories of the toolkit's CcCompilationContext."""
    for directories in [toolkit.includes, toolkit.system_includes, toolkit.external_includes]:
        args.add_all(directories, map_each = _any_configuration, format_each = "--toolkit-dir=%s")

def add_headers(args, compilation, unused_list):
    """Adds the macros, include directories and headers of a target.

    Args:
      args: The action's Args.
      compilation: The target's compilation; see compile/compilation.bzl.
      unused_list: The File that will list the headers that were not read.

    Returns:
      The inputs that this needs.
    """
    context, toolkit, inputs = compilation.context, compilation.toolchain.headers, compilation.spec.inputs
    args.add_all(context.defines, format_each = "--define=%s")
    args.add_all(compilation.local_defines, format_each = "--define=%s")
    for flag, directories in [
        ("iquote", context.quote_includes),
        ("include-dir", context.includes),
        ("isystem", context.system_includes),
        ("isystem", context.external_includes),
    ]:
        args.add_all(directories, map_each = _any_configuration, format_each = "--" + flag + "=%s")
    add_toolkit(args, toolkit)
    args.add_all(compilation.host.own_directories, format_each = "--compiler-dir=%s")
    args.add_all(compilation.host.files, map_each = _repository_or_file, format_each = "--compiler-dir=%s", expand_directories = False, uniquify = True)
    args.add_all(context.headers, map_each = _header_flag, expand_directories = False)

    # No dependency file lists what the assembler reads for .incbin, or a file that an option names.
    args.add_all(inputs, format_each = "--always-used=%s", expand_directories = False)
    args.add(unused_list, format = "--unused-list=%s")
    return [context.headers, toolkit.headers] + inputs

def add_side(args, compilation, side, purpose):
    """Names one side and the step that reads sources for it, for the checks that run apart from the compile.

    Args:
      args: The action's Args.
      compilation: The target's compilation; see compile/compilation.bzl.
      side: A virtual arch, or "host".
      purpose: As for `add_tools`.

    Returns:
      The inputs that this needs.
    """
    step = compilation.steps[compilation.toolchain.backend.host_steps.read if side == "host" else side + ".preprocess"]
    args.add(side, format = "--side=%s")
    args.add(step, format = "--step=%s")
    return [step] + add_tools(args, compilation.toolchain, purpose, compilation.host)
