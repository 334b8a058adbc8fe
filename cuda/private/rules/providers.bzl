"""The pieces of CcInfo and DefaultInfo that the rules share."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:options.bzl", "expand_options")

def all_deps(ctx):
    """Returns the targets whose code is linked with this one's."""
    return ctx.attr.deps + getattr(ctx.attr, "implementation_deps", [])

def linking_context(ctx, libraries, offer = None):
    """Returns the CcLinkingContext of a target, its dependencies and the CUDA runtime.

    Args:
      ctx: The context of a rule that has `LINK_ATTRS`.
      libraries: The target's own list of LibraryToLink.
      offer: The LinkerInput of the device link that it offers, if any.

    Returns:
      A CcLinkingContext.
    """
    own = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        user_link_flags = expand_options(ctx, "linkopts") + expand_options(ctx, "host_linkopts"),
        additional_inputs = depset(ctx.files.additional_linker_inputs),
    )
    return cc_common.create_linking_context(linker_inputs = depset(
        [own] + ([offer] if offer else []),
        transitive = [dep[CcInfo].linking_context.linker_inputs for dep in all_deps(ctx) + [ctx.attr._runtime]],
        order = "topological",
    ))

def cc_info(ctx, public, linking):
    """Returns a CcInfo whose dependents see the runtime's headers too."""
    return cc_common.merge_cc_infos(
        direct_cc_infos = [CcInfo(compilation_context = public, linking_context = linking)],
        cc_infos = [CcInfo(compilation_context = ctx.attr._runtime[CcInfo].compilation_context)],
    )

def data_runfiles(ctx):
    """Returns the runfiles of `data` and of the dependencies."""
    return ctx.runfiles(files = ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.data + all_deps(ctx)])

def default_info(ctx, files):
    """Returns a DefaultInfo with `files`, and with `data_runfiles`."""
    return DefaultInfo(files = depset(files), runfiles = data_runfiles(ctx))
