"""cuda_import: relocatable device code that was built elsewhere."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:device_code.bzl", "beneath", "device_code", "merge")
load("//cuda/private:device_options.bzl", "device_options")
load("//cuda/private:host_toolchain.bzl", "archive", "find_host_toolchain", "in_both_forms")
load("//cuda/private:labels.bzl", "display", "refuse")
load("//cuda/private:toolchain.bzl", "find_cuda_toolchain")
load("//cuda/private/actions:import.bzl", "read_prebuilt")
load(":attributes.bzl", "COMMON_ATTRS", "HEADER_ATTRS", "LINK_ATTRS", "RULE_ARGUMENTS")
load(":headers.bzl", "public_context")
load(":link.bzl", "device_linkopts", "offer_link")
load(":providers.bzl", "cc_info", "default_info", "linking_context")

def _cuda_import_impl(ctx):
    toolchain, host = find_cuda_toolchain(ctx), find_host_toolchain(ctx)
    files = ctx.files.static_library + ctx.files.objects
    if not files:
        refuse(ctx.label, "there is nothing to import. Set static_library or objects.")
    prebuilt = [struct(file = file, facts = read_prebuilt(ctx, file)) for file in files]
    facts = [each.facts for each in prebuilt]

    # The device link takes every module of the archive, so the host link must too.
    libraries = [cc_common.create_library_to_link(static_library = file, alwayslink = True, **host.cc) for file in ctx.files.static_library]
    if ctx.files.objects:
        libraries.append(archive(host, ctx.label.name, [in_both_forms(host, ctx.files.objects)], alwayslink = True))

    own_code = device_code(covers = [display(ctx.label)], link_inputs = files + facts, prebuilt = prebuilt)
    offer, code = offer_link(
        ctx,
        merge([own_code, device_linkopts(ctx), beneath(ctx.attr.deps)]),
        toolchain = toolchain,
        host = host,
        options = device_options(ctx, toolchain, rdc = True),
    )
    return [
        default_info(ctx, files),
        cc_info(ctx, public_context(ctx, host), linking_context(ctx, libraries, offer)),
        code,
        OutputGroupInfo(_validation = facts),
    ]

cuda_import = rule(
    doc = """A prebuilt archive, or objects, with relocatable device code, as `nvcc -dc` makes them.

It joins the device link of every program that depends on it, under either compiler.""",
    implementation = _cuda_import_impl,
    attrs = COMMON_ATTRS | HEADER_ATTRS | LINK_ATTRS | {
        "objects": attr.label_list(doc = "Object files.", allow_files = [".o"]),
        "static_library": attr.label(doc = "A static library.", allow_single_file = [".a"]),
    },
    **RULE_ARGUMENTS
)
