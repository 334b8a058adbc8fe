"""Decides what `--//cuda:clang` is by default, from the environment."""

visibility("//cuda/...")

_BUILD = """\
load({}, "default_clang")

default_clang(name = "clang", visibility = ["//visibility:public"], {})

[filegroup(name = name, srcs = glob([name + "/**"], allow_empty = True)) for name in ["from_cc", "found"]]
"""

_ADVICE = ("Name a target with --@rules_fatbin//cuda:clang, register a C++ toolchain whose compiler is clang, " +
           "or set --repo_env=CUDA_CLANG_PATH=/path/to/clang++.")

def _problem(text):
    return "--@rules_fatbin//cuda:compiler is clang, but {} {}".format(text, _ADVICE)

def _track(rctx, clang, directory):
    """Links all that decides what clang writes, so that a change to it runs the actions again. clang reads the originals."""
    rctx.watch(clang)
    links = {"bin/clang++": clang}

    # The loader names the libraries, and the real program behind a wrapper script. Most of clang is often in those.
    result = rctx.execute([clang, "-v", "-print-resource-dir"], environment = {"LD_DEBUG": "libs"})
    for line in result.stderr.splitlines():
        what, _, path = line.partition(": /")
        file = rctx.path("/" + path)
        is_loaded = what.endswith(("calling init", "initialize program")) and file.basename.startswith(("clang", "libclang", "libLLVM"))
        if (is_loaded or what == "Configuration file") and file.realpath != clang.realpath:
            links["tracked/" + file.basename] = file.realpath
    if result.stdout.startswith("/"):
        resources = rctx.path(result.stdout.strip())
        links |= {"tracked/" + part: resources.get_child(part) for part in ["include", "share"]}
    for path, file in links.items():
        rctx.symlink(file, directory + "/" + path)
    return directory

def _cc_toolchain_first(rctx):
    """Bazel's own C++ toolchain takes its compiler from CC, and declares none of its files."""
    name = rctx.getenv("CC", "")
    found = (rctx.path(name) if "/" in name else rctx.which(name)) if name else None
    is_clang = found and found.exists and "clang" in found.basename + found.realpath.basename
    return {"prefer_cc_toolchain": True} | ({"system_files": _track(rctx, found, "from_cc")} if is_clang else {})

# buildifier: disable=canonical-repository
def _from_label(label):
    # This repository cannot see the names that the root module gives to others.
    if label.startswith(("//", "@//")):
        return {"clang": "@@" + label.removeprefix("@")}
    if label.startswith("@@"):
        return {"clang": label}
    return {"problem": "CUDA_CLANG_LABEL is \"{0}\", which only the root module can resolve. Use --@rules_fatbin//cuda:clang={0} in its place.".format(label)}

def _from_path(rctx, variable, value):
    found = rctx.path(value) if "/" in value else rctx.which(value)
    if found and found.is_dir:
        found = found.get_child("bin", "clang")
    if found:
        rctx.watch(found)
    if not found or not found.exists:
        return {"problem": _problem("{} is \"{}\", and there is no clang there.".format(variable, value))}
    return {"clang": _track(rctx, found, "found")}

def _choose(rctx):
    """Returns the attributes of `default_clang`."""
    if rctx.getenv("CUDA_COMPILER_USE_CC_TOOLCHAIN", "").lower() in ("true", "1"):
        return _cc_toolchain_first(rctx) | {"problem": _problem("CUDA_COMPILER_USE_CC_TOOLCHAIN is set, and the C++ toolchain's compiler is not clang.")}
    if rctx.getenv("CUDA_CLANG_LABEL"):
        return _from_label(rctx.getenv("CUDA_CLANG_LABEL"))
    for variable in ["CUDA_CLANG_PATH", "BAZEL_LLVM"]:
        if rctx.getenv(variable):
            return _from_path(rctx, variable, rctx.getenv(variable))
    if not rctx.attr.search_path:
        return _cc_toolchain_first(rctx) | {"problem": _problem("the C++ toolchain's compiler is not, and a downloaded toolkit never takes one from PATH.")}
    found = rctx.which("clang++") or rctx.which("clang")
    return _cc_toolchain_first(rctx) | ({"clang": _track(rctx, found, "found")} if found else {"problem": _problem("no clang is on PATH.")})

def _installed_clang_impl(rctx):
    attributes = ", ".join(["{} = {}".format(name, repr(value)) for name, value in _choose(rctx).items()])
    rctx.file("BUILD.bazel", _BUILD.format(repr(str(Label("//cuda/private/backends:find_clang.bzl"))), attributes))

installed_clang = repository_rule(
    implementation = _installed_clang_impl,
    attrs = {"search_path": attr.bool(doc = "Whether a clang on PATH will do.")},
    configure = True,
    environ = ["PATH"],
)
