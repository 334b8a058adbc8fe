"""How targets are named in messages and in module ids."""

visibility("//cuda/...")

# cuda_binary and cuda_test compile in a target with this suffix. Users should read the name that they wrote.
INNER_SUFFIX = ".cuda"

def display(label):
    """Returns a label as its user would write it."""
    repository = str(label).partition("//")[0] if label.workspace_name else ""
    return "{}//{}:{}".format(repository, label.package, label.name)

def label_of(ctx):
    """Returns the label of the target that the user wrote, as a string."""
    is_inner = hasattr(ctx.attr, "program_linkopts")
    return display(ctx.label).removesuffix(INNER_SUFFIX if is_inner else "")

def refuse(ctx, message):
    """Stops the analysis of a target."""
    fail("{}: {}".format(label_of(ctx), message))
