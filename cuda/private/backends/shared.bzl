"""The target that every CUDA target depends on. Bazel runs only those of its actions that one of them needs."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//cuda/private/compile:options.bzl", "FLAG_ATTRS")
load("//cuda/private/toolchain:host.bzl", "HOST_ATTRS")
load("//cuda/private/toolchain:types.bzl", "CUDA_TOOLCHAIN_TYPE", "TOOLCHAINS", "has_toolchains")
load(":backend.bzl", "SharedInfo")

visibility("//cuda/...")

def _shared_impl(ctx):
    # Without toolchains, the targets that users wrote should be the ones to complain.
    toolchain = ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
    fields = toolchain.backend.shared(ctx, toolchain) if has_toolchains(ctx) else {}
    return [SharedInfo(**({"notices": {}, "precompiled": {}} | fields))]

shared = rule(
    implementation = _shared_impl,
    attrs = FLAG_ATTRS | HOST_ATTRS | {"_use_auto_exec_groups": attr.bool(default = False)},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS + use_cc_toolchain(mandatory = False),
)
