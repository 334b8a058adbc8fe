"""The repository `@cuda`. It reads nothing and downloads nothing, so it cannot fail to fetch."""

load(":releases.bzl", "version_spellings")

visibility("//cuda/...")

_BUILD = """\
load("@bazel_skylib//rules:common_settings.bzl", "bool_setting")
load({hub_targets}, "hub_targets")
load(":spellings.bzl", "VERSION_SPELLINGS")

package(default_visibility = ["//visibility:public"])

exports_files(["spellings.bzl"])

hub_targets(name = "core_headers", toolkits = {toolkits}, spellings = VERSION_SPELLINGS, problem = {problem})

{found}
"""

_DEFS = """\
load({conditions}, "toolkit_conditions")
{versions}

_conditions = toolkit_conditions(_VERSIONS, installed = {installed})
if_cuda_clang = _conditions.if_cuda_clang
if_cuda_toolkit_version_ge = _conditions.if_cuda_toolkit_version_ge
if_deliverable_cuda_toolkit = _conditions.if_deliverable_cuda_toolkit
if_local_cuda_toolkit = _conditions.if_local_cuda_toolkit
"""

# rules_cuda's users may register these. The toolchains are registered already, so that changes nothing.
_TOOLCHAINS = {"toolchain": "nvcc", "toolchain/clang": "clang", "toolchain/disabled": "disabled"}

def _text(label):
    return repr(str(Label(label)))

def _hub_impl(rctx):
    toolkits, installed = json.decode(rctx.attr.toolkits), rctx.attr.installed
    if installed:
        found = "alias(name = \"valid_toolchain_found\", actual = \"@{}//:found\")".format(installed)
        versions = "load(\"@{}//:versions.bzl\", _VERSIONS = \"VERSIONS\")".format(installed)
    else:
        found = "bool_setting(name = \"valid_toolchain_found\", build_setting_default = True)"
        versions = "_VERSIONS = {}".format([version for version, _ in toolkits])
    rctx.file("BUILD.bazel", _BUILD.format(hub_targets = _text(":hub_targets.bzl"), toolkits = dict(toolkits), problem = repr(rctx.attr.problem), found = found))
    spellings = version_spellings([version for version, _ in toolkits]) if toolkits and not installed else {}
    rctx.file("spellings.bzl", "VERSION_SPELLINGS = {}\n".format(list(spellings)))
    rctx.file("defs.bzl", _DEFS.format(conditions = _text(":hub_conditions.bzl"), versions = versions, installed = bool(installed)))
    for package, name in _TOOLCHAINS.items():
        actual = _text("//cuda/toolchains:" + ("clang" if name == "clang" else "nvcc"))
        rctx.file(package + "/BUILD.bazel", "alias(name = \"{}-local-toolchain\", actual = {}, visibility = [\"//visibility:public\"])\n".format(name, actual))

hub = repository_rule(
    implementation = _hub_impl,
    attrs = {
        "installed": attr.string(doc = "The repository of the installed toolkit for this machine, if that is the toolkit."),
        "problem": attr.string(doc = "See `hub_targets`."),
        "toolkits": attr.string(doc = "The items of `hub_targets`'s argument, as JSON."),
    },
)
