"""cuda_library and cuda_objects, and the rule that compiles and links the device code of a program."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:device_code.bzl", "beneath", "merge")
load("//cuda/private:device_options.bzl", "device_options")
load("//cuda/private:host_toolchain.bzl", "archive", "archive_file", "find_host_toolchain")
load("//cuda/private:toolchain.bzl", "find_cuda_toolchain")
load("//cuda/private/notice:version_notice.bzl", "NOTICE_ATTRS", "notice_for")
load(":attributes.bzl", "COMMON_ATTRS", "COMPILE_ATTRS", "LINK_ATTRS", "RULE_ARGUMENTS")
load(":compile.bzl", "compile_sources", "new_compilation")
load(":editor.bzl", "editor_info")
load(":header_checks.bzl", "check_headers", "checked_headers")
load(":headers.bzl", "public_context")
load(":link.bzl", "device_linkopts", "offer_link", "seal")
load(":providers.bzl", "all_deps", "cc_info", "default_info", "linking_context")
load(":sources.bzl", "sort_sources")

_ObjectsInfo = provider("Marks a cuda_objects target, whose user does the device link.", fields = [])

def _precompiled(ctx, host, file):
    if file.extension in ("a", "lo"):
        return cc_common.create_library_to_link(static_library = file, alwayslink = ctx.attr.alwayslink or file.extension == "lo", **host.cc)
    return cc_common.create_library_to_link(dynamic_library = file, **host.cc)

def _output_groups(library, checks):
    if not library:
        return OutputGroupInfo(_validation = checks)
    return OutputGroupInfo(
        _validation = checks,
        lib = [archive_file(library)],
        objects = library.objects or library.pic_objects,
        pic_lib = [library.pic_static_library or library.static_library],
        pic_objects = library.pic_objects or library.objects,
        rdc_objects = library.objects or library.pic_objects,
        rdc_pic_objects = library.pic_objects or library.objects,
    )

def _build(ctx, *, rdc, is_program = False):
    toolchain, host = find_cuda_toolchain(ctx), find_host_toolchain(ctx)
    settings = dict(toolchain = toolchain, host = host, options = device_options(ctx, toolchain, rdc))
    rdc = settings["options"].rdc
    sources = sort_sources(ctx)
    public = public_context(ctx, host, sources.headers)
    compilation = new_compilation(ctx, public = public, planned = bool(sources.cuda or checked_headers(ctx, sources)), **settings)
    objects, own_code = compile_sources(ctx, compilation, sources)
    checks = check_headers(ctx, compilation, sources, public) + (notice_for(ctx, compilation.options) if sources.cuda else [])

    # A device link names every relocatable object, and may come after their archive on the host linker's command line.
    library = None
    if sources.cuda or sources.c or sources.objects:
        library = archive(host, ctx.label.name, objects, alwayslink = ctx.attr.alwayslink or bool(own_code.covers))
    libraries = ([library] if library else []) + [_precompiled(ctx, host, file) for file in sources.libraries]

    code = merge([own_code, device_linkopts(ctx), beneath(all_deps(ctx))])
    if is_program:
        sealed = seal(ctx, code, linking_context(ctx, libraries), **settings)
        code, linking = sealed.code, sealed.linking_context
    else:
        offer = None
        if code.covers and (rdc or [dep for dep in all_deps(ctx) if _ObjectsInfo in dep]):
            offer, code = offer_link(ctx, code, **settings)
        linking = linking_context(ctx, libraries, offer)
    return [
        default_info(ctx, [archive_file(library)] if library else []),
        cc_info(ctx, public, linking),
        code,
        _output_groups(library, checks),
        editor_info(compilation),
        coverage_common.instrumented_files_info(ctx, source_attributes = ["srcs", "hdrs"], dependency_attributes = ["deps", "implementation_deps", "data"]),
    ]

def _cuda_library_impl(ctx):
    return _build(ctx, rdc = ctx.attr.rdc)

def _cuda_objects_impl(ctx):
    return _build(ctx, rdc = True) + [_ObjectsInfo()]

def _program_code_impl(ctx):
    return _build(ctx, rdc = ctx.attr.rdc, is_program = True)

_ATTRS = COMMON_ATTRS | COMPILE_ATTRS | LINK_ATTRS | NOTICE_ATTRS | {
    "alwayslink": attr.bool(doc = "Whether programs take every object from this library, even those that nothing refers to."),
    "linkstatic": attr.bool(doc = "Has no effect: the library is always static."),
}

_RDC_ATTR = {
    "rdc": attr.bool(
        doc = """Compiles relocatable device code, which can use device functions and variables of other sources, and launch
kernels. Set it on both the user and the definer. The program links it, and needs no `rdc` of its own for that.""",
    ),
}

cuda_library = rule(
    doc = "A library of CUDA code. It is an ordinary dependency of the `cc_*` rules, and they of it.",
    implementation = _cuda_library_impl,
    attrs = _ATTRS | _RDC_ATTR,
    **RULE_ARGUMENTS
)

cuda_objects = rule(
    doc = "The same as `cuda_library` with `rdc = True`, for BUILD files that were written for rules_cuda.",
    implementation = _cuda_objects_impl,
    attrs = _ATTRS,
    **RULE_ARGUMENTS
)

cuda_program_code = rule(
    doc = "The sources of a cuda_binary or cuda_test, with the device link of all that it depends on.",
    implementation = _program_code_impl,
    attrs = _ATTRS | _RDC_ATTR,
    **RULE_ARGUMENTS
)
