"""What a target asks for, whether it comes from attributes or from a call of `cuda_common`."""

load(":expand.bzl", "expand", "expand_defines", "expand_options")

visibility("//cuda/...")

# Options and macros are expanded and split. Files are File, and dependencies Target.
_DEFAULTS = dict(
    alwayslink = False,
    archs = [],
    conlyopts = [],
    copts = [],
    cxxopts = [],
    defines = [],
    deps = [],
    device_linkopts = [],
    hdrs = [],
    host_copts = [],
    implementation_deps = [],
    include_prefix = "",
    include_ptx = [],
    includes = [],
    inputs = [],
    linker_inputs = [],
    linkopts = [],
    local_defines = [],
    local_includes = [],
    precompiled_header = None,
    ptxasopts = [],
    rdc = False,
    runtime = None,
    srcs = [],
    strip_include_prefix = "",
    supported_archs = [],
    textual_hdrs = [],
)

_AS_WRITTEN = ["alwayslink", "archs", "deps", "implementation_deps", "include_prefix", "include_ptx", "rdc", "runtime", "strip_include_prefix", "supported_archs"]

def new_spec(**fields):
    """Returns a spec with the given fields, and the defaults for the others."""
    return struct(**(_DEFAULTS | fields))

def spec_of(ctx, **overrides):
    """Returns the spec for those attributes that the rule has.

    Args:
      ctx: The rule's context.
      **overrides: Fields that the rule decides itself.

    Returns:
      A spec.
    """
    fields = {name: getattr(ctx.attr, name) for name in _AS_WRITTEN if hasattr(ctx.attr, name)}
    fields |= {name: getattr(ctx.files, name, []) for name in ["hdrs", "srcs", "textual_hdrs"]}
    fields |= {name: expand_options(ctx, name) for name in ["conlyopts", "copts", "cxxopts", "device_linkopts", "host_copts", "ptxasopts"]}
    fields |= {name: [expand(ctx, name, text) for text in getattr(ctx.attr, name, [])] for name in ["includes", "local_includes"]}
    fields.update(
        defines = expand_defines(ctx, "defines", "host_defines"),
        inputs = getattr(ctx.files, "additional_compiler_inputs", []),
        linker_inputs = getattr(ctx.files, "additional_linker_inputs", []),
        linkopts = expand_options(ctx, "linkopts") + expand_options(ctx, "host_linkopts"),
        local_defines = expand_defines(ctx, "local_defines", "host_local_defines"),
        precompiled_header = getattr(ctx.file, "precompiled_header", None),
    )
    return new_spec(**(fields | overrides))
