"""Finds the Python of this machine. A real project would take a hermetic one from rules_python."""

visibility("public")

_BUILD = """\
load("@rules_cc//cc:cc_library.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(["python"])

cc_library(name = "headers", hdrs = glob(["include/**"], allow_empty = True), includes = ["include"], target_compatible_with = {})
"""

def _local_python_impl(rctx):
    python = rctx.getenv("PYTHON") or rctx.which("python3")
    answer = rctx.execute([python, "-c", "import sys, sysconfig; print(sys.executable); print(sysconfig.get_path('include'))"]) if python else None
    executable, include = answer.stdout.splitlines() if answer and answer.return_code == 0 else ("python3", "/")
    found = rctx.path(include).get_child("Python.h").exists
    if found:
        rctx.symlink(include, "include")
    rctx.file("python", "#!/bin/sh\nexec '{}' -B \"$@\"\n".format(executable))

    # Without Python.h, `bazel build //...` skips the example.
    rctx.file("BUILD.bazel", _BUILD.format([] if found else ["@platforms//:incompatible"]))

local_python = repository_rule(implementation = _local_python_impl, configure = True)
