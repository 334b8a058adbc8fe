"""The target that every CUDA target depends on. Bazel runs only those of its actions that one of them needs."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//cuda/private/actions:run.bzl", "builder_args", "run_builder")
load("//cuda/private/compile:bazel_per_file.bzl", "BAZEL_PER_FILE_ATTRS", "bazel_per_file_notice")
load("//cuda/private/compile:options.bzl", "FLAG_ATTRS")
load("//cuda/private/toolchain:host.bzl", "HOST_ATTRS")
load("//cuda/private/toolchain:types.bzl", "CUDA_TOOLCHAIN_TYPE", "TOOLCHAINS", "has_toolchains")
load(":backend.bzl", "SharedInfo")

visibility("//cuda/...")

_FOREIGN = ("warning: a CUDA target depends on a library that the real rules_cuda compiles, or a second copy of these rules, " +
            "with a toolkit and archs of its own. " +
            "So the program may lack kernels for your GPUs. Make rules_fatbin override the module rules_cuda, as docs/migrating.md shows. " +
            "`bazel mod explain rules_cuda` lists the modules that use it.")

def _notice(ctx, name, text):
    """An action, and not a print(), so that it appears once, and only in a build that it concerns."""
    notice = ctx.actions.declare_file(name)
    args = builder_args(ctx).add(text, format = "--text=%s")
    run_builder(ctx, "notice", args, mnemonic = "CudaNotice", doing = "Checking the set-up", inputs = [], outputs = [notice])
    return notice

def _shared_impl(ctx):
    # Without toolchains, the targets that users wrote should be the ones to complain.
    if not has_toolchains(ctx):
        return [SharedInfo()]
    toolchain = ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
    fields = {"notices": {}, "precompiled": {}} | toolchain.backend.shared(ctx, toolchain)
    per_file = bazel_per_file_notice(ctx)
    if per_file:
        # No option silences this one.
        fields["notices"] |= {None: _notice(ctx, "per_file_notice", per_file)}
    return [SharedInfo(foreign_notice = _notice(ctx, "foreign_notice", _FOREIGN), **fields)]

shared = rule(
    implementation = _shared_impl,
    attrs = BAZEL_PER_FILE_ATTRS | FLAG_ATTRS | HOST_ATTRS | {"_use_auto_exec_groups": attr.bool(default = False)},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS + use_cc_toolchain(mandatory = False),
)
