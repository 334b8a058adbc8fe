"""cuda_device_link: the intermediate link."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private:library.bzl", "settings_for")
load("//cuda/private/actions:archive.bzl", "merge_archives")
load("//cuda/private/backends:backend.bzl", "SHARED_ATTRS", "foreign_notice")
load("//cuda/private/compile:output_groups.bzl", "device_output_groups")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/link:cc_info.bzl", "cc_info", "linking_context")
load("//cuda/private/link:device_code.bzl", "NO_DEVICE_CODE", "beneath", "merge")
load("//cuda/private/link:link.bzl", "device_linkopts", "seal")
load("//cuda/private/link:runtime.bzl", "is_runtime", "with_one_runtime")
load("//cuda/private/link:shared_library.bzl", "shared_library")
load(":attributes.bzl", "COMMON_ATTRS", "LINK_ATTRS", "RESOURCE_ATTRS", "RULE_ARGUMENTS", "RUNTIME_CHOICE_ATTRS")
load(":runfiles.bzl", "data_runfiles")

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

def _cuda_device_link_impl(ctx):
    if ctx.attr.shared_lib_name and not ctx.attr.linkshared:
        refuse(ctx, "shared_lib_name is \"{}\", and the library is static. Set linkshared = True.".format(ctx.attr.shared_lib_name))
    spec = spec_of(ctx, rdc = True)
    settings = settings_for(ctx, spec)
    host = settings["host"]
    code = merge([device_linkopts(spec), beneath(spec.deps)])
    sealed = seal(ctx, code, linking_context(ctx, spec, []), **settings)
    linking = with_one_runtime(ctx, spec, sealed.linking_context)

    # A shared library holds its dependencies, so a program gets nothing else of them.
    without_deps = ctx.attr.linkshared or linking != sealed.linking_context
    runfiles = data_runfiles(ctx)
    if ctx.attr.linkshared:
        shared = shared_library(ctx, spec, host, linking, sealed.claims)
        output, linking, runfiles = shared.file, shared.linking_context, runfiles.merge(ctx.runfiles(shared.loads))
    else:
        output = _static_library(ctx, linking)
    public = cc_common.merge_cc_infos(direct_cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    return [
        DefaultInfo(files = depset([output]), runfiles = runfiles),
        cc_info(ctx, spec, host, public, linking, without_deps = without_deps),
        NO_DEVICE_CODE if ctx.attr.linkshared else sealed.code,
        OutputGroupInfo(_validation = sealed.checks + ([foreign_notice(ctx)] if code.has_foreign else []), **device_output_groups(ctx, settings["toolchain"], [], sealed.cubins)),
    ]

cuda_device_link = rule(
    doc = """Links all the device code beneath it, so that its dependents see an ordinary C++ library.

Its output, `libNAME.a` or `libNAME.so`, holds all its dependencies but the CUDA runtime and other shared
libraries. A program that is not built with Bazel links it with `g++ main.cc -lNAME -lcudart`.""",
    implementation = _cuda_device_link_impl,
    attrs = COMMON_ATTRS | LINK_ATTRS | RESOURCE_ATTRS | RUNTIME_CHOICE_ATTRS | SHARED_ATTRS | {
        "linkshared": attr.bool(doc = "Makes a shared library and not a static one."),
        "shared_lib_name": attr.string(doc = "The shared library's file name and soname, such as `libfoo.so.2`, in place of `libNAME.so`."),
    },
    **RULE_ARGUMENTS
)
