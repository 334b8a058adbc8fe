"""Finds an installed toolkit, and links its files into a repository in one layout."""

load(":probe.bzl", "probe")
load(":targets.bzl", "PROGRAMS", "TARGET_NAMES")
load(":unavailable.bzl", "unavailable_build_file")

_ADVICE = ("Set --repo_env=CUDA_PATH to a directory that has bin/nvcc, or give cuda.toolkit a toolkit_path. " +
           "To skip the CUDA targets, build with --@rules_fatbin//cuda:enable=False.")

def _find_root(rctx):
    for origin, value in [("toolkit_path", rctx.attr.toolkit_path), ("CUDA_PATH", rctx.getenv("CUDA_PATH"))]:
        if value:
            return rctx.path(value) if value.startswith("/") else rctx.workspace_root.get_child(value), "{} is \"{}\", which has no bin/nvcc.".format(origin, value)
    nvcc = rctx.which("nvcc")
    root = nvcc.realpath.dirname.dirname if nvcc else rctx.path("/usr/local/cuda")
    return root, "CUDA_PATH is not set, no nvcc is on PATH, and there is no /usr/local/cuda."

def _first(root, candidates, marker):
    found = [candidate for candidate in candidates if root.get_child(candidate, marker).exists]
    return root.get_child(found[0]) if found else None

def _link_toolkit(rctx):
    """Returns what `probe` does."""
    root, problem = _find_root(rctx)
    nvcc = root.get_child("bin/nvcc")
    rctx.watch(nvcc)
    if not nvcc.exists:
        return None, problem

    # conda's targets/<cpu>/ looks like a root, with a link to the real nvcc.
    if not root.get_child(PROGRAMS["ptxas"]).exists:
        root = nvcc.realpath.dirname.dirname

    # conda's own include/ and lib/ hold the rest of its environment, so targets/ comes first.
    target = "targets/{}-linux/".format("sbsa" if rctx.os.arch == "aarch64" else "x86_64")
    directories = {
        "include": _first(root, [target + "include", "include"], "cuda_runtime.h"),
        "lib": _first(root, [target + "lib", "lib64", "lib"], "libcudadevrt.a"),
    }
    missing = [path for path in PROGRAMS.values() if not root.get_child(path).exists]
    missing += [name for directory, name in {"include": "cuda_runtime.h", "lib": "libcudadevrt.a"}.items() if not directories[directory]]
    if missing:
        return None, "the one in {} lacks {}.".format(root, ", ".join(missing))
    for path in PROGRAMS.values():
        rctx.symlink(root.get_child(path), path)
    for name, directory in directories.items():
        rctx.symlink(directory, name)
    return probe(rctx, nvcc, root.get_child(PROGRAMS["ptxas"]))

def _installed_toolkit_impl(rctx):
    facts, problem = _link_toolkit(rctx)
    if problem:
        rctx.file("BUILD.bazel", unavailable_build_file(TARGET_NAMES, "No usable CUDA toolkit was found: {} {}".format(problem, _ADVICE)))
    else:
        rctx.file("BUILD.bazel", "load({}, \"toolkit_targets\")\n\ntoolkit_targets(name = \"tools\", facts = {})\n".format(repr(str(Label(":targets.bzl"))), facts))

installed_toolkit = repository_rule(
    doc = "Never fails: without a toolkit, its targets do.",
    implementation = _installed_toolkit_impl,
    attrs = {"toolkit_path": attr.string()},
    configure = True,
    environ = ["PATH"],
)
