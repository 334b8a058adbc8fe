"""A target's headers, macros and include directories, with cc_library's meanings."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:features.bzl", "SYSTEM_INCLUDE_PATHS", "is_on")
load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

# Bazel 7 and 8 crash on a private header with any other suffix, such as .cuh.
_CPP_HEADERS = ["H", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tlh", "tli"]

def _include_directories(ctx, attribute, includes):
    directories = []
    for include in includes:
        in_repository = paths.normalize(paths.join(ctx.label.package, include) or ".")
        if paths.is_absolute(include) or in_repository.split("/")[0] == "..":
            refuse(ctx, "{} has \"{}\", which is outside the repository. Give a directory relative to the package.".format(attribute, include))
        directory = paths.normalize(paths.join(ctx.label.workspace_root, in_repository))
        directories += [directory, paths.normalize(paths.join(ctx.bin_dir.path, directory))]
    return directories

def _kind_of_includes(ctx):
    """Bazel 9's cc_library gives -I for `includes`, unless a feature asks for -isystem as older ones give."""
    is_plain = ctx.attr._includes_probe[CcInfo].compilation_context.includes and not is_on(ctx, SYSTEM_INCLUDE_PATHS)
    return "includes" if is_plain else "system_includes"

def public_context(ctx, spec, host, private_headers = []):
    """Returns the CcCompilationContext of the target and its `deps`, without the toolkit's headers.

    Args:
      ctx: The rule's context.
      spec: What the target asks for.
      host: The host toolchain.
      private_headers: The headers in `srcs`.

    Returns:
      A CcCompilationContext.
    """
    contexts = [dep[CcInfo].compilation_context for dep in spec.deps]
    cuda_headers = [file for file in private_headers if file.extension not in _CPP_HEADERS]
    if cuda_headers:
        contexts.append(cc_common.create_compilation_context(headers = depset(cuda_headers)))
    return cc_common.compile(
        name = ctx.label.name,
        public_hdrs = spec.hdrs,
        private_hdrs = [file for file in private_headers if file.extension in _CPP_HEADERS],
        textual_hdrs = spec.textual_hdrs,
        defines = spec.defines,
        include_prefix = spec.include_prefix,
        strip_include_prefix = spec.strip_include_prefix,
        compilation_contexts = contexts,
        **(host.cc | {_kind_of_includes(ctx): _include_directories(ctx, "includes", spec.includes)})
    )[0]

def private_context(ctx, spec, public):
    """Returns the CcCompilationContext that the target's own sources see.

    Args:
      ctx: The rule's context.
      spec: What the target asks for.
      public: What `public_context` returned.

    Returns:
      A CcCompilationContext.
    """
    more = [dep[CcInfo].compilation_context for dep in spec.implementation_deps]
    if spec.local_includes:
        more.insert(0, cc_common.create_compilation_context(includes = depset(_include_directories(ctx, "local_includes", spec.local_includes))))
    return cc_common.merge_compilation_contexts(compilation_contexts = [public] + more) if more else public
