"""The interface of a CUDA compiler. The toolchain carries one such struct, and nothing else asks which compiler it is.

tools/internal/backend is the same interface for the builder.
"""

visibility("//cuda/...")

def new_backend(*, name, tools, files, feature_options, plan_flags, host_steps, generate_device, compile_host, more_host_objects, precompile, shared):
    """Returns a back end.

    Args:
      name: The builder's name for it.
      tools: A dict from a purpose to a dict from the name of a tool to its File or path. The purposes are "plan",
        "read" (preprocess, or compile the host side), "codegen", "parse_host", "parse_device" and "verify",
        and "link_ir" if nvlink cannot read its IR.
      files: A depset of File that every run of those tools needs.
      feature_options: A dict from the name of a feature to the options that it adds.
      plan_flags: More flags for the builder's plan.
      host_steps: A struct of the names of `all` steps of the host side, the one that `read`s the source, and the one that `parse`s it.
      generate_device: A function of `ctx`, a compilation, a source, and whether its host side is compiled too. It declares
        preprocessing and code generation, and returns what `generate_code` in actions/codegen.bzl does.
      compile_host: A function of `ctx`, a compilation, a source and what `generate_device` returned for it. It returns a struct of
        `forms`, a list with what actions/host.bzl returns for each form of the object; `messages` and `machine`, as `preprocess` has them;
        and `to_verify`, a dict from a flag of CudaVerify to a File.
      more_host_objects: A function from `ctx`, a compilation and its sources to a list of CcCompilationOutputs.
      precompile: A function from `ctx`, a compilation and the number of its sources to a dict from a side to
        its precompiled header. A side is a virtual arch, "host" or "host.pic".
      shared: A function from `ctx` and the toolchain to the fields of SharedInfo, for the one target that all others depend on.

    Returns:
      A struct of the arguments.
    """
    return struct(
        compile_host = compile_host,
        feature_options = feature_options,
        files = files,
        generate_device = generate_device,
        host_steps = host_steps,
        more_host_objects = more_host_objects,
        name = name,
        plan_flags = plan_flags,
        precompile = precompile,
        shared = shared,
        tools = tools,
    )

SharedInfo = provider(
    "What a back end makes once for all targets of a configuration.",
    fields = {
        "foreign_notice": "File: whoever needs it has the notice about the real rules_cuda printed",
        "notices": "dict from the option that silences a notice to the File that brings it",
        "precompiled": "dict from a pair of a side and `rdc` to a precompiled header",
    },
)

SHARED_ATTRS = {"_shared": attr.label(default = "//cuda/private/backends:shared")}

def foreign_notice(ctx):
    """Returns a File for the `_validation` output group of a rule that has `SHARED_ATTRS`."""
    return ctx.attr._shared[SharedInfo].foreign_notice

def notices_for(ctx, options):
    """Returns a list of File for the `_validation` output group of a rule that has `SHARED_ATTRS`."""
    return [file for silencer, file in ctx.attr._shared[SharedInfo].notices.items() if not any([silencer in words for words in options.lists.values()])]
