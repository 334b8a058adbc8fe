"""The preprocessor of one side, for the checks that run it apart from the compile."""

load(":run.bzl", "add_clang")

def add_preprocessor(args, compilation, side):
    """Names the side, the program that preprocesses it and that program's flags.

    Args:
      args: The action's Args.
      compilation: The target's compilation; see rules/compile.bzl.
      side: A virtual arch, or "host".

    Returns:
      The inputs that this needs.
    """
    clang = compilation.toolchain.clang

    # clang compiles the host side in one step.
    step = compilation.steps["host" if clang and side == "host" else side + ".preprocess"]
    args.add(side, format = "--side=%s")
    args.add(step, format = "--step=%s")
    add_clang(args, compilation.toolchain)
    if not clang:
        args.add(compilation.host.compiler, format = "--host-compiler=%s")
    return [step]
