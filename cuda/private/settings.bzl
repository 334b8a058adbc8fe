"""A kind of flag that bazel_skylib lacks."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")

def _repeatable_flag_impl(ctx):
    return [BuildSettingInfo(value = ctx.build_setting_value)]

repeatable_flag = rule(
    doc = "A list that grows with each use of the flag, and is never split at commas.",
    implementation = _repeatable_flag_impl,
    build_setting = config.string_list(flag = True, repeatable = True),
)
