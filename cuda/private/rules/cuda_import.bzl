"""cuda_import: relocatable device code that was built elsewhere."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:labels.bzl", "label_of", "refuse")
load("//cuda/private:library.bzl", "settings_for")
load("//cuda/private/actions:files.bzl", "declare")
load("//cuda/private/actions:glue.bzl", "compile_glue")
load("//cuda/private/actions:import.bzl", "read_prebuilt")
load("//cuda/private/compile:headers.bzl", "public_context")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/link:cc_info.bzl", "cc_info", "linking_context")
load("//cuda/private/link:device_code.bzl", "beneath", "device_code", "merge")
load("//cuda/private/link:link.bzl", "device_linkopts", "offer_link")
load("//cuda/private/toolchain:host.bzl", "archive", "in_both_forms")
load(":attributes.bzl", "COMMON_ATTRS", "HEADER_ATTRS", "LINK_ATTRS", "RULE_ARGUMENTS")
load(":runfiles.bzl", "default_info")

visibility("//cuda/...")

def _whole_archive(ctx, host, file):
    """Returns a LinkerInput that takes every member of an archive, since the device link does."""

    # rules_go 0.59 goes by the suffix.
    renamed = declare(ctx, file.basename.removesuffix(".a") + ".lo")
    ctx.actions.symlink(output = renamed, target_file = file)
    library = cc_common.create_library_to_link(static_library = renamed, alwayslink = True, **host.cc)
    return cc_common.create_linker_input(owner = ctx.label, libraries = depset([library]))

def _cuda_import_impl(ctx):
    spec = spec_of(ctx, rdc = True)
    settings = settings_for(ctx, spec)
    host = settings["host"]
    files = ctx.files.static_library + ctx.files.objects
    if not files:
        refuse(ctx, "there is nothing to import. Set static_library or objects.")
    prebuilt = [read_prebuilt(ctx, file) for file in files]
    facts = [each.facts for each in prebuilt]

    # Apart, because cc_static_library lists an input among those that its users need only if it holds no objects.
    archives = [_whole_archive(ctx, host, file) for file in ctx.files.static_library]
    entries = compile_glue(host, ctx.label.name + ".entries", [each.entries for each in prebuilt])
    library = archive(host, ctx.label.name, [in_both_forms(host, ctx.files.objects), entries], alwayslink = True)

    own_code = device_code(covers = [label_of(ctx)], link_inputs = files + facts, prebuilt = prebuilt)
    offer, code = offer_link(ctx, merge([own_code, device_linkopts(spec), beneath(spec.deps)]), has_own_code = True, **settings)
    return [
        default_info(ctx, files),
        cc_info(ctx, spec, host, public_context(ctx, spec, host), linking_context(ctx, spec, [library], archives + offer)),
        code,
        OutputGroupInfo(_validation = facts),
    ]

cuda_import = rule(
    doc = """A prebuilt archive, or objects, with relocatable device code, as `nvcc -dc` or `clang++ -fgpu-rdc` makes them.

It joins the device link of every program that depends on it, under either compiler. Only bitcode from
clang's `-foffload-lto` needs clang.""",
    implementation = _cuda_import_impl,
    attrs = COMMON_ATTRS | HEADER_ATTRS | LINK_ATTRS | {
        "objects": attr.label_list(doc = "Object files.", allow_files = [".o"]),
        "static_library": attr.label(doc = "A static library.", allow_single_file = [".a"]),
    },
    **RULE_ARGUMENTS
)
