"""Rules such as a user would write with cuda_common."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda:cuda_common.bzl", "cuda_common")

visibility("//cuda/...")

def _sealed_library_impl(ctx):
    compiled = cuda_common.compile(ctx, srcs = ctx.files.srcs, deps = ctx.attr.deps, rdc = True)
    return cuda_common.device_link(ctx, compiled = compiled).providers

def _rule(aspects):
    return rule(
        implementation = _sealed_library_impl,
        attrs = cuda_common.attrs | {"deps": attr.label_list(aspects = aspects, providers = [CcInfo]), "srcs": attr.label_list(allow_files = True)},
        fragments = cuda_common.fragments,
        toolchains = cuda_common.toolchains,
    )

sealed_library = _rule([cuda_common.deps_aspect])
without_aspect = _rule([])
