"""The two toolchain types of the rules: the CUDA compiler with its toolkit, and the builder."""

load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

CUDA_TOOLCHAIN_TYPE = Label("//cuda:toolchain_type")
BUILDER_TOOLCHAIN_TYPE = Label("//cuda:builder_toolchain_type")

# Optional, so that a build that has none gets a message of ours and not Bazel's.
TOOLCHAINS = [config_common.toolchain_type(kind, mandatory = False) for kind in [CUDA_TOOLCHAIN_TYPE, BUILDER_TOOLCHAIN_TYPE]]

def has_toolchains(ctx):
    """Returns whether a rule that lists `TOOLCHAINS` got them."""
    return bool(ctx.toolchains[CUDA_TOOLCHAIN_TYPE] and ctx.toolchains[BUILDER_TOOLCHAIN_TYPE])

def find_cuda_toolchain(ctx):
    """Returns the CUDA toolchain of a rule that lists `TOOLCHAINS`."""
    if not has_toolchains(ctx):
        refuse(ctx, "rules_fatbin builds only on Linux and for Linux, not Windows or macOS. " +
                    "Choose Linux platforms, give the target target_compatible_with = requires_cuda(), " +
                    "or skip all CUDA targets with --@rules_fatbin//cuda:enable=False.")
    return ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
