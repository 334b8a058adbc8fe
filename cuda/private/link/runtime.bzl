"""Leaves one CUDA runtime in a host link. With two, each library's calls would go to whichever the linker met first."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "display", "refuse")

visibility("//cuda/...")

def _holds(linker_input, prefix):
    files = [library.static_library or library.pic_static_library or library.dynamic_library for library in linker_input.libraries]
    return bool(files) and all([file and file.basename.startswith(prefix) for file in files])

def is_runtime(ctx, linker_input):
    """Returns whether a LinkerInput is one of NVIDIA's runtimes, or the one that the flag names."""
    return _holds(linker_input, ("libcudart.so", "libcudart_static.a")) or linker_input.owner == ctx.attr._runtime.label

def with_one_runtime(ctx, spec, linking):
    """Applies the `runtime` attribute. Without it, the static runtime wins: nothing brings that unless it is asked for.

    Args:
      ctx: The context of a rule that has `_runtime`.
      spec: What the target asks for.
      linking: The CcLinkingContext of the whole link.

    Returns:
      A CcLinkingContext, which is `linking` itself if that was right.
    """
    inputs, chosen = linking.linker_inputs.to_list(), []
    if spec.runtime:
        if CcInfo not in spec.runtime:
            refuse(ctx, "runtime is {}, which is not a library. Name @cuda//:cuda_runtime, @cuda//:cuda_runtime_static or @cuda//:no_cuda_runtime.".format(
                display(spec.runtime.label),
            ))
        chosen = spec.runtime[CcInfo].linking_context.linker_inputs.to_list()
        dropped = [each for each in inputs if is_runtime(ctx, each) and each not in chosen]
        chosen = [each for each in chosen if each not in inputs]
    else:
        has_static = any([_holds(each, "libcudart_static.a") for each in inputs])
        dropped = [each for each in inputs if has_static and _holds(each, "libcudart.so")]
    if not dropped and not chosen:
        return linking

    # An archive must follow its users, and those of the dropped runtime may come after it.
    kept = [each for each in inputs if each not in dropped]
    ordered = sorted(kept + chosen, key = lambda each: _holds(each, "libcudart_static.a"))
    return cc_common.create_linking_context(linker_inputs = depset(ordered, order = "topological"))
