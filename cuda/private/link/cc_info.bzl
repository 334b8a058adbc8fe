"""The CcInfo of a CUDA target."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:features.bzl", "DEVICE_CODE_LAST", "is_on")
load(":device_code.bzl", "NO_DEVICE_CODE", "device_code")

visibility("//cuda/...")

def linking_context(ctx, spec, libraries, more = []):
    """Returns the CcLinkingContext of a target, its dependencies and the CUDA runtime.

    Args:
      ctx: The context of a rule that has `_runtime`.
      spec: What the target asks for.
      libraries: The target's own list of LibraryToLink.
      more: Its other LinkerInputs, such as those of the device link that it offers.

    Returns:
      A CcLinkingContext.
    """
    own = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        user_link_flags = spec.linkopts,
        additional_inputs = depset(spec.linker_inputs),
    )
    implicit = [ctx.attr._runtime] + ([ctx.attr._device_code_last] if is_on(ctx, DEVICE_CODE_LAST) else [])
    return cc_common.create_linking_context(linker_inputs = depset(
        [own] + more,
        transitive = [dep[CcInfo].linking_context.linker_inputs for dep in spec.deps + spec.implementation_deps + implicit],
        order = "topological",
    ))

# A rule can pass on the .dwo files of a dependency only by merging its whole CcInfo. That is harmless for `deps`,
# except that Bazel then runs the links that they offer, so it is done only under --fission. For
# `implementation_deps` it would show their headers and macros to all dependents, so those wait for a program.

def hidden_debug_info(spec, host):
    """Returns a DeviceCodeInfo that carries the .dwo files of `implementation_deps` to a program."""
    if not host.fission or not spec.implementation_deps:
        return NO_DEVICE_CODE
    return device_code(hidden_debug_info = [dep[CcInfo] for dep in spec.implementation_deps])

def cc_info(ctx, spec, host, public, linking, hidden = [], without_deps = False):
    """Returns a CcInfo whose dependents see the runtime's headers too.

    Args:
      ctx: The context of a rule that has `_runtime`.
      spec: What the target asks for.
      host: The host toolchain.
      public: The CcCompilationContext that dependents see.
      linking: The CcLinkingContext.
      hidden: For a program, the list of CcInfo that `hidden_debug_info` carried to it.
      without_deps: Whether `linking` leaves out something that a dependency's CcInfo would bring back.

    Returns:
      A CcInfo.
    """
    with_debug_info = [dep[CcInfo] for dep in spec.deps] + hidden if host.fission and not without_deps else []
    return cc_common.merge_cc_infos(
        direct_cc_infos = [CcInfo(compilation_context = public, linking_context = linking)],
        cc_infos = with_debug_info + [CcInfo(compilation_context = ctx.attr._runtime[CcInfo].compilation_context)],
    )
