"""The aspect that //tools/compdb applies. For each target with CUDA files it writes words of the form KEY=VALUE."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private/compile:editor.bzl", "EditorInfo")

visibility("//cuda/...")

_EDGES = ["deps", "implementation_deps"]

_DescribedInfo = provider("What was written for a target and its dependencies.", fields = {"files": "depset of File"})

def _describe(ctx, lists):
    args = ctx.actions.args().set_param_file_format("shell")
    for key, values in lists:
        args.add_all(values, format_each = key + "=%s")
    description = ctx.actions.declare_file(ctx.label.name + ".cuda_compdb")
    ctx.actions.write(description, args)
    return description

def _search_path(context):
    return [
        ("define", context.defines),
        ("iquote", context.quote_includes),
        ("include", context.includes),
        ("isystem", context.system_includes),
        ("isystem", context.external_includes),
    ]

def _own_files(target, ctx):
    """Returns the description, and the generated files that an editor would miss, as a list of depset."""
    files = [
        file
        for name in ["srcs", "hdrs", "textual_hdrs"]
        for file in getattr(ctx.rule.files, name, [])
        if file.is_source and not file.owner.workspace_name
    ]
    if EditorInfo in target and files:
        info = target[EditorInfo]
        toolkit = info.toolchain.headers
        description = _describe(ctx, [
            ("file", files),
            ("arch", info.virtual_archs),
            ("toolkit-version", [info.toolchain.tools.version]),
            ("toolkit-include", depset(transitive = [toolkit.includes, toolkit.system_includes, toolkit.external_includes])),
        ] + _search_path(info.context) + [("define", info.local_defines)] + [("option\t" + name, words) for name, words in info.options.items()])
        return [depset([description] + info.inputs), info.context.headers, toolkit.headers]
    files = [file for file in files if file.extension in ("cu", "cuh")]
    if CcInfo in target and files:
        context = target[CcInfo].compilation_context
        return [depset([_describe(ctx, [("file", files)] + _search_path(context))]), context.headers]
    return []

def _editor_aspect_impl(target, ctx):
    edges = [getattr(ctx.rule.attr, name, None) for name in _EDGES]
    deps = [dep for edge in edges if type(edge) == "list" for dep in edge if type(dep) == "Target" and _DescribedInfo in dep]
    files = depset(transitive = _own_files(target, ctx) + [dep[_DescribedInfo].files for dep in deps])
    return [_DescribedInfo(files = files), OutputGroupInfo(cuda_compdb = files)]

editor_aspect = aspect(implementation = _editor_aspect_impl, attr_aspects = _EDGES)
