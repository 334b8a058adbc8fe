"""cuda_device_link: the intermediate link."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:library.bzl", "settings_for")
load("//cuda/private/actions:archive.bzl", "merge_archives")
load("//cuda/private/backends:backend.bzl", "SHARED_ATTRS", "foreign_notice")
load("//cuda/private/compile:output_groups.bzl", "device_output_groups")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/link:cc_info.bzl", "cc_info", "linking_context")
load("//cuda/private/link:device_code.bzl", "NO_DEVICE_CODE", "beneath", "merge")
load("//cuda/private/link:link.bzl", "device_linkopts", "seal")
load("//cuda/private/link:runtime.bzl", "is_runtime", "with_one_runtime")
load("//cuda/private/toolchain:host.bzl", "archive", "in_both_forms")
load(":attributes.bzl", "COMMON_ATTRS", "LINK_ATTRS", "RULE_ARGUMENTS", "RUNTIME_CHOICE_ATTRS")
load(":runfiles.bzl", "default_info")

visibility("//cuda/...")

def _static_library(ctx, linking):
    runtime = {linker_input.owner: None for linker_input in (ctx.attr.runtime or ctx.attr._runtime)[CcInfo].linking_context.linker_inputs.to_list()}
    archives = {
        library.pic_static_library or library.static_library: None
        for linker_input in linking.linker_inputs.to_list()
        if linker_input.owner not in runtime and not is_runtime(ctx, linker_input)
        for library in linker_input.libraries
    }
    directory, slash, name = ctx.label.name.rpartition("/")
    output = ctx.actions.declare_file("{}{}lib{}.a".format(directory, slash, name))
    merge_archives(ctx, [file for file in archives if file], output)
    return output

def _shared_library(ctx, host, linking, claims):
    """Links every object that Bazel built, since nothing says which of them the library's users need."""
    objects, others = {}, []
    for linker_input in linking.linker_inputs.to_list():
        prebuilt = []
        for library in linker_input.libraries:
            built = library.pic_objects or library.objects
            objects.update({file: None for file in built or []})
            if not built:
                prebuilt.append(library)
        others.append(cc_common.create_linker_input(
            owner = linker_input.owner,
            libraries = depset(prebuilt),
            user_link_flags = linker_input.user_link_flags,
            additional_inputs = depset(linker_input.additional_inputs),
        ))
    library = cc_common.link(
        name = ctx.label.name,
        output_type = "dynamic_library",
        compilation_outputs = in_both_forms(host, objects.keys()),
        linking_contexts = [cc_common.create_linking_context(linker_inputs = depset(others, order = "topological"))],
        user_link_flags = ["-Wl,-soname,lib{}.so".format(ctx.label.name.rpartition("/")[2])],
        **host.cc
    ).library_to_link

    # The program gets the library's claims, so that a second copy of the same device code cannot pass silently.
    libraries = [library]
    if claims:
        libraries.append(archive(host, ctx.label.name + ".claims", [in_both_forms(host, [claims])], alwayslink = True))
    needed = [
        cc_common.create_linker_input(owner = other.owner, libraries = depset([shared for shared in other.libraries if shared.dynamic_library]))
        for other in others
        if not is_runtime(ctx, other)
    ]
    linking = cc_common.create_linking_context(linker_inputs = depset(
        [cc_common.create_linker_input(owner = ctx.label, libraries = depset(libraries))] + needed,
        transitive = [ctx.attr._runtime[CcInfo].linking_context.linker_inputs],
        order = "topological",
    ))
    return library.resolved_symlink_dynamic_library or library.dynamic_library, linking

def _cuda_device_link_impl(ctx):
    spec = spec_of(ctx, rdc = True)
    settings = settings_for(ctx, spec)
    host = settings["host"]
    code = merge([device_linkopts(spec), beneath(spec.deps)])
    sealed = seal(ctx, code, linking_context(ctx, spec, []), **settings)
    linking = with_one_runtime(ctx, spec, sealed.linking_context)

    # A shared library holds its dependencies, so a program gets nothing else of them.
    without_deps = ctx.attr.linkshared or linking != sealed.linking_context
    if ctx.attr.linkshared:
        output, linking = _shared_library(ctx, host, linking, sealed.claims)
    else:
        output = _static_library(ctx, linking)
    public = cc_common.merge_cc_infos(direct_cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    return [
        default_info(ctx, [output]),
        cc_info(ctx, spec, host, public, linking, without_deps = without_deps),
        NO_DEVICE_CODE if ctx.attr.linkshared else sealed.code,
        OutputGroupInfo(_validation = sealed.checks + ([foreign_notice(ctx)] if code.has_foreign else []), **device_output_groups(ctx, settings["toolchain"], [], sealed.cubins)),
    ]

cuda_device_link = rule(
    doc = """Links all the device code beneath it, so that its dependents see an ordinary C++ library.

Its output, `libNAME.a` or `libNAME.so`, holds all its dependencies but the CUDA runtime and other shared
libraries. A program that is not built with Bazel links it with `g++ main.cc -lNAME -lcudart`.""",
    implementation = _cuda_device_link_impl,
    attrs = COMMON_ATTRS | LINK_ATTRS | RUNTIME_CHOICE_ATTRS | SHARED_ATTRS | {"linkshared": attr.bool(doc = "Makes a shared library and not a static one.")},
    **RULE_ARGUMENTS
)
