"""Keeps an action's warnings in a file, so that CudaBundle can print one that every arch gives just once."""

load(":files.bzl", "declare_for")

visibility("//cuda/...")

def hold_messages(ctx, compilation, args, source, step, side):
    """Makes an action that succeeds write what its tools print to a file.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      args: The action's Args.
      source: The File.
      step: A name for the kind of action.
      side: An arch, or "host".

    Returns:
      A list with a struct of `file`, `step` and `side`. It is empty if the action is to print them itself.
    """
    if not compilation.holds_messages:
        return []
    file = declare_for(ctx, source, "{}.{}.messages".format(side, step))
    args.add(file, format = "--messages=%s")
    return [struct(file = file, side = side, step = step)]

def message_files(messages):
    """Returns the Files of what `hold_messages` returned."""
    return [each.file for each in messages]
