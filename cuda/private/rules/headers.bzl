"""A target's headers, macros and include directories, with cc_library's meanings."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private:options.bzl", "expand_defines")

def _include_directories(ctx):
    directories = []
    for include in ctx.attr.includes:
        include = ctx.expand_make_variables("includes", include, {})
        in_repository = paths.normalize(paths.join(ctx.label.package, include) or ".")
        if paths.is_absolute(include) or in_repository.split("/")[0] == "..":
            refuse(ctx.label, "includes has \"{}\", which is outside the repository. Give a directory relative to the package.".format(include))
        directory = paths.normalize(paths.join(ctx.label.workspace_root, in_repository))
        directories += [directory, paths.normalize(paths.join(ctx.bin_dir.path, directory))]
    return directories

def public_context(ctx, host, private_headers = []):
    """Returns the CcCompilationContext of the target and its `deps`, without the toolkit's headers.

    Args:
      ctx: The context of a rule that has `HEADER_ATTRS`.
      host: The host toolchain.
      private_headers: The headers in `srcs`.

    Returns:
      A CcCompilationContext.
    """
    return cc_common.compile(
        name = ctx.label.name,
        public_hdrs = ctx.files.hdrs,
        private_hdrs = private_headers,
        textual_hdrs = ctx.files.textual_hdrs,
        defines = expand_defines(ctx, "defines", "host_defines"),
        system_includes = _include_directories(ctx),
        include_prefix = ctx.attr.include_prefix,
        strip_include_prefix = ctx.attr.strip_include_prefix,
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
        **host.cc
    )[0]
