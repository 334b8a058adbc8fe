"""Chooses the toolkit's programs by the flags of the target configuration.

The programs are dependencies in the execution configuration, where Bazel 10 resets the flags. So the toolchain selects, by its
own flags, one of the targets declared here, and that target sets them again.
"""

load("//cuda/private/toolchain:tools.bzl", "ToolsInfo")
load(":components.bzl", "PLATFORMS")

visibility("//cuda/...")

def _flag(name):
    return str(Label("//cuda:" + name))

_FLAGS = [_flag(name) for name in ["aarch64", "exec_platform", "version"]]

_set_flags = transition(implementation = lambda settings, attr: settings | attr.flags, inputs = _FLAGS, outputs = _FLAGS)

_tools_under_flags = rule(
    implementation = lambda ctx: [ctx.attr.tools[0][ToolsInfo]],
    attrs = {"flags": attr.string_dict(), "tools": attr.label(cfg = _set_flags)},
)

def _choices(spellings):
    """Returns a dict from a name to values of the flags."""
    platforms = {platform: {_flag("exec_platform"): platform} for platform in PLATFORMS}
    platforms |= {kind: {_flag("exec_platform"): "", _flag("aarch64"): kind} for kind in ["aarch64", "sbsa"]}
    versions = {spelling or "newest": {_flag("version"): spelling} for spelling in spellings} or {"any": {}}
    return {"tools.{}.{}".format(version, platform): versions[version] | platforms[platform] for version in versions for platform in platforms}

def declare_tools(name, spellings):
    """Declares the targets in `@cuda`.

    Args:
      name: The target that chooses by the flags of its own configuration.
      spellings: The values that `version` can have. Empty for an installed toolkit.
    """
    for choice, flags in _choices(spellings).items():
        native.config_setting(name = choice + ".is_chosen", flag_values = flags)
        _tools_under_flags(name = choice, flags = flags, tools = name, tags = ["manual"])

def select_tools(spellings):
    """Returns the `select()` of those targets."""
    chosen = {Label("@cuda//:" + choice + ".is_chosen"): Label("@cuda//:" + choice) for choice in _choices(spellings)}

    # With an unknown version, the toolchain's headers say what is wrong.
    return select(chosen | {"//conditions:default": Label("@cuda//:tools")})
