"""Keeps the flags that choose a toolkit or a clang in force for tools, whose configuration resets flags from Bazel 10."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@cuda_bazel_version//:version.bzl", "BAZEL_VERSION")

visibility("//cuda/...")

_HAS_SCOPES = not BAZEL_VERSION or BAZEL_VERSION >= [9]

def clang_flag(name, **kwargs):
    """A label_flag that holds for tools too, where Bazel can do that."""
    native.label_flag(name = name, **(kwargs | ({"scope": "universal"} if _HAS_SCOPES else {})))

def _flag_impl(ctx):
    value = ctx.build_setting_value
    if ctx.attr.values and value not in ctx.attr.values:
        fail("--@rules_fatbin//cuda:{} is \"{}\". Choose one of {}.".format(ctx.label.name, value, ctx.attr.values))
    return [BuildSettingInfo(value = value)]

def _flag_with_scope(build_setting):
    return rule(implementation = _flag_impl, attrs = {"scope": attr.string(), "values": attr.string_list()}, build_setting = build_setting)

# As bazel_skylib's, with the attribute `scope` that its older versions lack.
bool_flag = _flag_with_scope(config.bool(flag = True))
string_flag = _flag_with_scope(config.string(flag = True))

def clang_if_flags_are_reset(name):
    """Declares an alias for the flag `clang` if Bazel 8 was told to reset flags, and otherwise for no files.

    Args:
      name: Its name.
    """
    actual = {"//conditions:default": "//cuda/private:enabled"}
    if BAZEL_VERSION[:1] == [8]:
        native.config_setting(name = name + ".applies", values = {"experimental_exclude_starlark_flags_from_exec_config": "true"})
        actual[name + ".applies"] = "//cuda:clang"
    native.alias(name = name, actual = select(actual), tags = ["manual"], visibility = ["//visibility:public"])
