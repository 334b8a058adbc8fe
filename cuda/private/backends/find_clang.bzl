"""Which clang compiles CUDA."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")

# Repositories that the module extension makes load this file.
visibility("public")

_DefaultClangInfo = provider("The attributes of `default_clang`.", fields = ["clang", "prefer_cc_toolchain", "problem", "system_files"])

def _default_clang_impl(ctx):
    return [_DefaultClangInfo(
        clang = ctx.attr.clang,
        prefer_cc_toolchain = ctx.attr.prefer_cc_toolchain,
        problem = ctx.attr.problem,
        system_files = depset(ctx.files.system_files),
    )]

default_clang = rule(
    doc = "What the environment says about clang. Only `cuda_toolchain` can finish the choice, since it sees the target's C++ toolchain.",
    implementation = _default_clang_impl,
    attrs = {
        "clang": attr.label(allow_files = True),
        "prefer_cc_toolchain": attr.bool(doc = "Whether the C++ toolchain's compiler comes first, if it is clang."),
        "problem": attr.string(doc = "The message for when there is none."),
        "system_files": attr.label(doc = "The files of the clang in CC, for a C++ toolchain that does not declare its compiler."),
    },
)

def _clang_of_target(target):
    info = target[DefaultInfo]
    named = [file for file in info.files.to_list() if file.basename in ("clang", "clang++")]
    program = info.files_to_run.executable or (named[0] if named else None)
    if not program:
        fail("--@rules_fatbin//cuda:clang is {}, which is not a program and has no file called clang or clang++. Name one that is or has.".format(target.label))
    return program, depset([program], transitive = [info.files, info.default_runfiles.files])

def _words(text):
    return "".join([c if c.isalpha() else " " for c in text.elems()]).split(" ")

def _is_clang(toolchain, path):
    """A rule-based toolchain names no compiler. Zig's says that it is clang, but takes none of clang's options for CUDA."""
    in_toolchain = path if not path.startswith("/") else path.rpartition("/")[2]
    if "zig" in _words(in_toolchain) or any([file.basename == "zig" for file in toolchain.all_files.to_list()]):
        return False
    return toolchain.compiler == "clang" or toolchain.compiler not in ("gcc", "clang-cl") and "clang" in _words(path.rpartition("/")[2])

def _clang_of_cc_toolchain(ctx, toolchain, system_files):
    """Returns what `find_clang` does, or None if the compiler is another."""
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    path = cc_common.get_tool_for_action(feature_configuration = features, action_name = ACTION_NAMES.cpp_compile)
    if not _is_clang(toolchain, path):
        return None
    declared = [file for file in toolchain.all_files.to_list() if file.path == path]
    return (declared[0], toolchain.all_files) if declared else (path, depset(transitive = [toolchain.all_files, system_files]))

def find_clang(ctx):
    """Finds the clang of a `cuda_toolchain`.

    Args:
      ctx: That rule's context.

    Returns:
      clang, as a File or as the path of one that the C++ toolchain takes from the system, and a depset of its files.
    """
    if _DefaultClangInfo not in ctx.attr.clang:
        return _clang_of_target(ctx.attr.clang)

    # The flag was reset on the way to `clang`, so it is read in the toolchain's own configuration.
    if ctx.files._clang_flag:
        return _clang_of_target(ctx.attr._clang_flag)
    default = ctx.attr.clang[_DefaultClangInfo]
    found = default.prefer_cc_toolchain and _clang_of_cc_toolchain(ctx, find_cc_toolchain(ctx), default.system_files)
    if found:
        return found
    if not default.clang:
        fail(default.problem)
    return _clang_of_target(default.clang)
