"""Stands in for what is not installed, so that only the targets that need it fail, and say why."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":libraries.bzl", "IF_PRESENT")

# Repositories that the module extension makes load this file.
visibility("public")

def _unavailable_impl(ctx):
    fail(ctx.attr.message.replace("%{version}", ctx.attr._version[BuildSettingInfo].value))

_unavailable = rule(
    implementation = _unavailable_impl,
    attrs = {
        "message": attr.string(),
        "_enabled": attr.label(default = "//cuda/private:enabled"),
        "_version": attr.label(default = "//cuda:version"),
    },
    provides = [CcInfo],
)

def _nothing_impl(_ctx):
    return [CcInfo()]

_nothing = rule(implementation = _nothing_impl, provides = [CcInfo])

def unavailable(name, message):
    """Declares a target that fails with `message`, or that Bazel skips when CUDA is disabled. One that is optional is empty."""
    if name.endswith(IF_PRESENT):
        _nothing(name = name, visibility = ["//visibility:public"])
    else:
        _unavailable(name = name, message = message, tags = ["manual"], visibility = ["//visibility:public"])

def unavailable_build_file(names, message):
    """Returns the text of a BUILD file in which each of `names` fails with `message`."""
    return "load({}, \"unavailable\")\n\n[unavailable(name, {}) for name in {}]\n".format(repr(str(Label(":unavailable.bzl"))), repr(message), names)
