"""A rule that instantiates a kernel template for a list of types. Each type gets a source, and so actions, of its own."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("@rules_fatbin//cuda:cuda_common.bzl", "cuda_common")

visibility("public")

def _kernel_instances_impl(ctx):
    sources = []
    for element in ctx.attr.types:
        source = ctx.actions.declare_file("{}/{}.cu".format(ctx.label.name, element.replace(" ", "_")))
        ctx.actions.write(source, "#include \"{}\"\ntemplate {};\n".format(ctx.file.template.short_path, ctx.attr.signature.format(T = element)))
        sources.append(source)
    compiled = cuda_common.compile(ctx, srcs = sources + [ctx.file.template], hdrs = ctx.files.hdrs, deps = ctx.attr.deps)
    return [DefaultInfo(files = compiled.files)] + compiled.providers

kernel_instances = rule(
    implementation = _kernel_instances_impl,
    attrs = cuda_common.attrs | {
        "deps": attr.label_list(aspects = [cuda_common.deps_aspect], providers = [CcInfo]),
        "hdrs": attr.label_list(doc = "The headers that declare the template.", allow_files = True),
        "signature": attr.string(doc = "The function to instantiate, with {T} for the type.", mandatory = True),
        "template": attr.label(doc = "The header that defines it.", allow_single_file = True, mandatory = True),
        "types": attr.string_list(mandatory = True),
    },
    fragments = cuda_common.fragments,
    provides = [CcInfo],
    toolchains = cuda_common.toolchains,
)
