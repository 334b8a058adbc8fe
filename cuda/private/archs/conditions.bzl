"""The conditions of //cuda/archs. Each is true if a target with that one item in `supported_archs` would compile."""

load("//cuda/private/compile:options.bzl", "FLAG_ATTRS", "front_ends_of", "toolkit_archs")
load("//cuda/private/compile:spec.bzl", "new_spec")
load("//cuda/private/toolchain:types.bzl", "CUDA_TOOLCHAIN_TYPE")
load(":info.bzl", "KNOWN_ARCHS")
load(":supported.bzl", "narrow")

visibility("//cuda/...")

# From an item of supported_archs to the name of its condition.
_CONDITIONS = {"sm_" + arch: "sm_" + arch for arch in KNOWN_ARCHS} | {"sm_{}+".format(arch): "sm_{}_or_newer".format(arch) for arch in KNOWN_ARCHS if arch.isdigit()}

def _has_arch_impl(ctx):
    toolchain = ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
    has = toolchain and narrow(front_ends_of(ctx, new_spec(), toolchain), [ctx.attr.pattern], toolkit_archs(toolchain))[0]
    return [config_common.FeatureFlagInfo(value = str(bool(has)))]

_has_arch = rule(
    implementation = _has_arch_impl,
    attrs = FLAG_ATTRS | {"pattern": attr.string()},
    # There is none when CUDA is disabled.
    toolchains = [config_common.toolchain_type(CUDA_TOOLCHAIN_TYPE, mandatory = False)],
)

# buildifier: disable=unnamed-macro
def declare_conditions():
    """Declares every condition."""
    for pattern, name in _CONDITIONS.items():
        _has_arch(name = name + ".value", pattern = pattern, tags = ["manual"], visibility = ["//visibility:private"])
        native.config_setting(name = name, flag_values = {name + ".value": "True"}, tags = ["manual"])

def requires_any(patterns):
    """Returns a value for `target_compatible_with`, or None if there is no condition for one of the items.

    Args:
      patterns: A value of `supported_archs`.

    Returns:
      A `select()`, or None.
    """
    if not patterns or type(patterns) != "list" or not all([pattern in _CONDITIONS for pattern in patterns]):
        return None
    matches = {Label("//cuda/archs:" + _CONDITIONS[pattern]): [] for pattern in patterns}
    return select(matches | {"//conditions:default": [Label("//cuda:build_has_a_supported_arch")]})
