"""The kinds of flag that bazel_skylib lacks."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//cuda/private/archs:info.bzl", "CudaArchsInfo", "archs_info")

visibility("//cuda/...")

def _repeatable_flag_impl(ctx):
    return [BuildSettingInfo(value = ctx.build_setting_value)]

repeatable_flag = rule(
    doc = "A list that grows with each use of the flag, and is never split at commas.",
    implementation = _repeatable_flag_impl,
    build_setting = config.string_list(flag = True, repeatable = True),
)

def _archs_flag_impl(ctx):
    return [BuildSettingInfo(value = ctx.build_setting_value), archs_info(ctx.build_setting_value)]

archs_flag = rule(
    doc = "A list of GPU architectures, which other rules can read as `CudaArchsInfo`.",
    implementation = _archs_flag_impl,
    build_setting = config.string(flag = True),
    provides = [CudaArchsInfo],
)

def _selected_list_impl(ctx):
    return [BuildSettingInfo(value = ctx.attr.value)]

selected_list = rule(
    doc = "Lets a rule read the result of a `select()` on one of Bazel's own flags.",
    implementation = _selected_list_impl,
    attrs = {"value": attr.string_list()},
)
