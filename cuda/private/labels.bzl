"""How targets are named in messages and in module ids."""

# cuda_binary and cuda_test compile in a target with this suffix. Users should read the name that they wrote.
INNER_SUFFIX = ".cuda"

def display(label):
    """Returns a label as its user would write it."""
    repository = str(label).partition("//")[0] if label.workspace_name else ""
    return "{}//{}:{}".format(repository, label.package, label.name.removesuffix(INNER_SUFFIX))

def refuse(label, message):
    """Stops the analysis of a target."""
    fail("{}: {}".format(display(label), message))
