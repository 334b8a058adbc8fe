"""The rule behind each library of `@cuda`."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

visibility("//cuda/...")

def _library_to_link(ctx, file):
    if file.extension == "a":
        return cc_common.create_library_to_link(actions = ctx.actions, static_library = file)
    toolchain = find_cc_toolchain(ctx)
    return cc_common.create_library_to_link(
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        dynamic_library = file,
        # NVIDIA's libraries look for each other beside themselves. cc_library would give each its own directory.
        dynamic_library_symlink_path = ctx.attr.directory + "/" + file.basename,
    )

def _toolkit_library_impl(ctx):
    linker_input = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset([_library_to_link(ctx, file) for file in ctx.files.srcs]),
        user_link_flags = ctx.attr.linkopts,
    )
    own = CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])))
    runfiles = ctx.runfiles([_library_to_link(ctx, file).dynamic_library for file in ctx.files.plugins])
    runfiles = runfiles.merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])

    # As direct ones, the headers of deps pass a user's layering check.
    return [DefaultInfo(files = depset(ctx.files.srcs), runfiles = runfiles), cc_common.merge_cc_infos(direct_cc_infos = [own] + [dep[CcInfo] for dep in ctx.attr.deps])]

toolkit_library = rule(
    doc = "Prebuilt libraries, with the headers and libraries of `deps`.",
    implementation = _toolkit_library_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "directory": attr.string(doc = "Where programs find the shared libraries, in Bazel's directory for those.", default = "cuda_toolkit"),
        "linkopts": attr.string_list(),
        "plugins": attr.label_list(doc = "Shared libraries that are put there and not linked.", allow_files = True),
        "srcs": attr.label_list(allow_files = True),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(mandatory = True),
)
