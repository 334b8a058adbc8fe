"""The functions behind `//cuda:cuda_common.bzl`."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private/compile:spec.bzl", "new_spec")
load("//cuda/private/link:cc_info.bzl", "cc_info", "linking_context")
load("//cuda/private/link:device_code.bzl", "beneath", "device_code_aspect", "merge", "was_searched")
load("//cuda/private/link:link.bzl", "device_linkopts", "seal")
load("//cuda/private/rules:attributes.bzl", "IMPLICIT_ATTRS", "RULE_ARGUMENTS")
load(":labels.bzl", "display", "refuse")
load(":library.bzl", "build_library", "library_providers", "settings_for")

visibility("//cuda/...")

def _check_rule(ctx, deps):
    if not all([hasattr(ctx.attr, name) for name in IMPLICIT_ATTRS]):
        refuse(ctx, "its rule calls cuda_common, so the rule's attrs must include cuda_common.attrs.")
    for dep in deps:
        # Otherwise device code beneath a cc_library would be left out of the link.
        if CcInfo not in dep or not was_searched(dep):
            refuse(ctx, ("its rule gives cuda_common {} as a dependency. Declare that attribute with " +
                         "providers = [CcInfo] and aspects = [cuda_common.deps_aspect].").format(display(dep.label)))

def _compile(
        ctx,
        *,
        srcs,
        hdrs = [],
        deps = [],
        defines = [],
        local_defines = [],
        includes = [],
        copts = [],
        host_copts = [],
        additional_inputs = [],
        archs = [],
        supported_archs = [],
        rdc = False,
        alwayslink = False):
    """Compiles sources into a library, as `cuda_library` does. A target may call this once.

    Options and macros are taken as they are: each item is one word, and nothing in it is expanded.

    Args:
      ctx: The rule's context.
      srcs: The Files of the sources and the private headers.
      hdrs: The Files of the public headers.
      deps: Targets, from an attribute that has `cuda_common.deps_aspect`.
      defines: Macros for these sources and for all dependents.
      local_defines: Macros for these sources alone.
      includes: Include directories, relative to the package, for these sources and for all dependents.
      copts: Options for the CUDA compiler.
      host_copts: Options for the host compiler.
      additional_inputs: The Files that the options name.
      archs: The GPU architectures, if not those of the `archs` flag.
      supported_archs: As the attribute of `cuda_library`.
      rdc: Whether to compile relocatable device code.
      alwayslink: Whether programs take every object, even those that nothing refers to.

    Returns:
      A struct of `cc_info`; `cuda_info`; `files`, a depset with the static library; and `providers`, the list that the rule
      should return beside its `DefaultInfo`.
    """
    _check_rule(ctx, deps)
    library = build_library(ctx, new_spec(
        alwayslink = alwayslink,
        archs = archs,
        copts = copts,
        defines = defines,
        deps = deps,
        hdrs = hdrs,
        host_copts = host_copts,
        includes = includes,
        inputs = additional_inputs,
        local_defines = local_defines,
        rdc = rdc,
        srcs = srcs,
        supported_archs = supported_archs,
    ))
    return struct(
        _library = library,
        cc_info = library.cc_info,
        cuda_info = library.cuda_info,
        files = depset(library.files),
        providers = library_providers(ctx, library),
    )

def _device_link(ctx, *, compiled = None, deps = [], archs = [], linkopts = []):
    """Links relocatable device code, as `cuda_device_link` does. A target may call this once.

    Args:
      ctx: The rule's context.
      compiled: What `cuda_common.compile` returned in this target, if it was called.
      deps: More Targets to link, from an attribute that has `cuda_common.deps_aspect`.
      archs: The GPU architectures, if not those of the `archs` flag.
      linkopts: Options for nvlink.

    Returns:
      A struct of `cc_info`, which is that of an ordinary C++ library; and `providers`, the list that the rule should return
      beside its `DefaultInfo`. It takes the place of the list from `compile`.
    """
    _check_rule(ctx, deps)
    spec = new_spec(archs = archs, deps = deps, device_linkopts = linkopts, rdc = True)
    settings = settings_for(ctx, spec)
    own = [compiled._library] if compiled else []
    linking = cc_common.create_linking_context(linker_inputs = depset(
        transitive = [library.cc_info.linking_context.linker_inputs for library in own] + [linking_context(ctx, spec, []).linker_inputs],
        order = "topological",
    ))

    # The link that the target's own library offers has the usual directory.
    sealed = seal(ctx, merge([device_linkopts(spec), beneath(deps)] + [library.code for library in own]), linking, directory = "sealed", **settings)
    public = cc_common.merge_cc_infos(direct_cc_infos = [library.cc_info for library in own] + [dep[CcInfo] for dep in deps]).compilation_context
    info = cc_info(ctx, spec, settings["host"], public, sealed.linking_context)
    if not compiled:
        return struct(cc_info = info, providers = [info, sealed.code, OutputGroupInfo(_validation = sealed.checks)])
    library = compiled._library
    return struct(cc_info = info, providers = library_providers(ctx, struct(
        cc_info = info,
        code = sealed.code,
        coverage_notes = library.coverage_notes,
        cuda_info = library.cuda_info,
        editor_info = library.editor_info,
        output_groups = library.output_groups | {"_validation": library.output_groups["_validation"] + sealed.checks},
    )))

cuda_common = struct(
    attrs = IMPLICIT_ATTRS,
    compile = _compile,
    deps_aspect = device_code_aspect,
    device_link = _device_link,
    fragments = RULE_ARGUMENTS["fragments"],
    toolchains = RULE_ARGUMENTS["toolchains"],
)
