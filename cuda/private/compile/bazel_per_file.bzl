"""Finds out whether Bazel's own `--per_file_copt` is set.

The rules cannot obey it. Starlark has no regular expressions, and sees the flag's options with their escaped commas
unescaped. See https://github.com/bazelbuild/bazel/issues/14764.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@cuda_bazel_version//:version.bzl", "BAZEL_VERSION")

visibility("//cuda/...")

_FLAG = "//command_line_option:per_file_copt"
_COPY = "//cuda/private:per_file_copt"

# Only a transition can read the flag, and in older Bazels that is an error.
_copy_flag = transition(
    implementation = lambda settings, _attr: {_COPY: settings.get(_FLAG, [])},
    inputs = [_FLAG] if BAZEL_VERSION >= [8, 7] else [],
    outputs = [_COPY],
)

BAZEL_PER_FILE_ATTRS = {"_bazel_per_file": attr.label(default = _COPY, cfg = _copy_flag)}

def bazel_per_file_notice(ctx):
    """Returns what to say about the flag, or None, for a rule that has `BAZEL_PER_FILE_ATTRS`."""
    items = ctx.attr._bazel_per_file[0][BuildSettingInfo].value
    return ("note: --per_file_copt={} does not apply to sources that are compiled as CUDA, which include the .cc files of cuda_* targets. " +
            "For those, use --@rules_fatbin//cuda:per_file_copts; see docs/tuning.md.").format(" --per_file_copt=".join(items)) if items else None
