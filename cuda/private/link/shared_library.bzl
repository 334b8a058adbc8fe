"""The shared library of a cuda_device_link."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/toolchain:host.bzl", "archive", "in_both_forms")
load(":runtime.bzl", "is_runtime")

visibility("//cuda/...")

def _check_name(ctx, what, name):
    stem, _, version = paths.basename(name).rpartition(".so")
    if not stem or version and not (version.startswith(".") and version[1:2].isdigit()) or "," in name:
        refuse(ctx, "{} is \"{}\", which Bazel would not take for a shared library. Write a name such as \"libfoo.so\" or \"libfoo.so.2\".".format(what, name))

def _soname(ctx, spec, file_name):
    """Returns the name by which programs will look for the library."""
    words = [word for option in spec.linkopts if option != "-Xlinker" for word in option.removeprefix("-Wl,").replace("soname=", "soname,").split(",")]
    given = [value for word, value in zip(words, words[1:]) if word in ("-soname", "--soname", "-h")]
    if not given:
        return paths.basename(file_name)
    _check_name(ctx, "the soname in linkopts", given[-1])
    return given[-1]

def _split(linking):
    """Returns the objects that Bazel built, and the LinkerInputs without them."""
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
    return objects.keys(), others

def shared_library(ctx, spec, host, linking, claims):
    """Links every object that Bazel built, since nothing says which of them the library's users need.

    Args:
      ctx: The context of a cuda_device_link.
      spec: What the target asks for.
      host: The host toolchain.
      linking: The sealed CcLinkingContext.
      claims: What `seal` returned.

    Returns:
      A struct of the `file`; the `linking_context` of its dependents; and `loads`, the Files of the libraries that it needs.
    """
    usual_name = paths.join(paths.dirname(ctx.label.name), "lib{}.so".format(paths.basename(ctx.label.name)))
    name = ctx.attr.shared_lib_name or usual_name
    _check_name(ctx, "shared_lib_name", name)
    soname = _soname(ctx, spec, name)
    objects, others = _split(linking)

    # Only Bazel's own rules may name a link's output. In the same directory, its run paths hold for the right name too.
    library = cc_common.link(
        name = ctx.label.name if name == usual_name else paths.join(paths.dirname(name), paths.basename(ctx.label.name) + ".linked"),
        output_type = "dynamic_library",
        compilation_outputs = in_both_forms(host, objects),
        linking_contexts = [cc_common.create_linking_context(linker_inputs = depset(others, order = "topological"))],
        user_link_flags = ["-Wl,-soname," + soname],
        **host.cc
    ).library_to_link
    linked = library.resolved_symlink_dynamic_library or library.dynamic_library
    file = linked
    if name != usual_name:
        file = ctx.actions.declare_file(name)
        ctx.actions.symlink(output = file, target_file = linked)
    if soname != linked.basename:
        path = paths.join("cuda_device_link", ctx.label.workspace_name or "_main", ctx.label.package, ctx.label.name, soname)
        library = cc_common.create_library_to_link(dynamic_library = file, dynamic_library_symlink_path = path, **host.cc)

    # The program gets the library's claims, so that a second copy of the same device code cannot pass silently.
    # cc_static_library lists an input among those that its users need only if it holds no objects.
    own = [library] + ([archive(host, ctx.label.name + ".claims", [in_both_forms(host, [claims])], alwayslink = True)] if claims else [])
    inputs = [cc_common.create_linker_input(owner = ctx.label, libraries = depset([each])) for each in own] + [
        cc_common.create_linker_input(
            owner = other.owner,
            libraries = depset([shared for shared in other.libraries if shared.dynamic_library or shared.interface_library]),
        )
        for other in others
        if not is_runtime(ctx, other)
    ]
    runtime = ctx.attr._runtime[CcInfo].linking_context.linker_inputs
    return struct(
        file = file,
        linking_context = cc_common.create_linking_context(linker_inputs = depset(inputs, transitive = [runtime], order = "topological")),
        loads = [
            shared.dynamic_library
            for other in others
            for shared in other.libraries
            if shared.dynamic_library and not (shared.static_library or shared.pic_static_library)
        ],
    )
