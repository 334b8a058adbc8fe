"""Which target declares each header, so that `layering_check` can name the dependency to add."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

visibility("//cuda/...")

HeaderOwnersInfo = provider(
    "The headers of a target and of all whose headers its dependents see.",
    fields = {"owners": "depset of structs of `label`, and the tuples of File `public` and `private`"},
)

def public_headers(target):
    """Returns the list of File that a direct dependent of a target may include."""
    context = target[CcInfo].compilation_context
    return context.direct_public_headers + context.direct_textual_headers

def owners_beneath(targets):
    """Returns the owners that dependencies bring."""
    return [target[HeaderOwnersInfo].owners for target in targets if type(target) == "Target" and HeaderOwnersInfo in target]

def header_owners(target, ctx):
    """Returns the providers that an aspect over `deps` should add. They ride on another's aspect, which costs far less than a second one.

    Args:
      target: The aspect's target.
      ctx: The aspect's context.

    Returns:
      A list of providers.
    """
    if CcInfo not in target:
        return []
    public, private = public_headers(target), target[CcInfo].compilation_context.direct_private_headers
    own = [struct(label = target.label, private = tuple(private), public = tuple(public))] if public or private else []
    deps = getattr(ctx.rule.attr, "deps", [])
    return [HeaderOwnersInfo(owners = depset(own, transitive = owners_beneath(deps if type(deps) == "list" else [])))]
