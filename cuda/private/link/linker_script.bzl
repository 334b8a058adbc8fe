"""A linker script as a library. bfd refuses a script that it is given twice, so all targets must share one LinkerInput."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

visibility("//cuda/...")

def flags_input(ctx, flags, file):
    """Returns a LinkerInput of options that name a file. It has an empty library, or cc_shared_library would drop it."""
    empty = ctx.actions.declare_file("_cuda/{}/link/libempty.a".format(ctx.label.name))
    ctx.actions.write(empty, "!<arch>\n")
    return cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset([cc_common.create_library_to_link(actions = ctx.actions, static_library = empty)]),
        user_link_flags = flags,
        additional_inputs = depset([file]),
    )

def _linker_script_impl(ctx):
    linker_input = flags_input(ctx, ["-Wl,-T," + ctx.file.src.path], ctx.file.src)
    return [CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])))]

linker_script = rule(
    doc = "Gives a script to every host link above it.",
    implementation = _linker_script_impl,
    attrs = {"src": attr.label(allow_single_file = True, mandatory = True)},
    provides = [CcInfo],
)
