"""Finds an installed clang."""

load(":unavailable.bzl", "unavailable_build_file")

_BUILD = """\
filegroup(
    name = "clang",
    srcs = ["bin/clang++"],
    visibility = ["//visibility:public"],
)
"""

def _find(rctx):
    configured = rctx.getenv("CUDA_CLANG_PATH")
    if not configured:
        found = rctx.which("clang++") or rctx.which("clang")
        return found, "no clang is on PATH."
    found = rctx.path(configured) if "/" in configured else rctx.which(configured)
    if found and found.is_dir:
        found = found.get_child("bin", "clang")
    if found:
        rctx.watch(found)
    return found if found and found.exists else None, "CUDA_CLANG_PATH is \"{}\", and there is no clang there.".format(configured)

def _installed_clang_impl(rctx):
    clang, problem = _find(rctx)
    if not clang:
        rctx.file("BUILD.bazel", unavailable_build_file(["clang"], (
            "--@rules_fatbin//cuda:compiler is clang, but {} Set --repo_env=CUDA_CLANG_PATH=/path/to/clang++, " +
            "or name a target with --@rules_fatbin//cuda:clang."
        ).format(problem)))
        return

    # As an input, the program invalidates the actions when it changes. It finds its own headers through the link.
    rctx.symlink(clang, "bin/clang++")
    rctx.file("BUILD.bazel", _BUILD)

installed_clang = repository_rule(implementation = _installed_clang_impl, configure = True, environ = ["PATH"])
