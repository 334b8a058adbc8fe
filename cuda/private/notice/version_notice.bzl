"""The notice that the toolkit is newer than clang knows. All CUDA targets share one target for it, so it is printed once."""

load("//cuda/private:toolchain.bzl", "BUILDER_TOOLCHAIN_TYPE", "CUDA_TOOLCHAIN_TYPE", "TOOLCHAINS")
load("//cuda/private/actions:run.bzl", "add_clang", "builder_args", "run_builder")

def _version_notice_impl(ctx):
    toolchain = ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
    if not toolchain or not toolchain.clang or not ctx.toolchains[BUILDER_TOOLCHAIN_TYPE]:
        return []
    output = ctx.actions.declare_file(ctx.label.name)
    args = builder_args(ctx)
    add_clang(args, toolchain)
    run_builder(
        ctx,
        "versions",
        args,
        mnemonic = "CudaVersions",
        doing = "Comparing the versions of clang and CUDA",
        inputs = [toolchain.clang_files],
        outputs = [output],
    )
    return [DefaultInfo(files = depset([output]))]

version_notice = rule(
    implementation = _version_notice_impl,
    attrs = {"_use_auto_exec_groups": attr.bool(default = False)},
    toolchains = TOOLCHAINS,
)

NOTICE_ATTRS = {"_version_notice": attr.label(default = "//cuda/private/notice")}

def notice_for(ctx, options):
    """Returns the list of File that brings the notice, for the `_validation` output group of a rule that has `NOTICE_ATTRS`."""
    return [] if "-Wno-unknown-cuda-version" in options.copts + options.host_copts else ctx.files._version_notice
