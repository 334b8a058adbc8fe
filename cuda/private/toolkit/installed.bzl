"""Finds an installed toolkit, and links its files for one platform into a repository."""

load("//cuda/private/toolchain:tools.bzl", "TOOL_NAMES")
load(":components.bzl", "EXEC_TARGETS", "PROGRAMS", "TARGETS")
load(":layouts.bzl", "toolkit_files", "toolkit_layout")
load(":probe.bzl", "probe")
load(":releases.bzl", "note_if_newer")
load(":targets.bzl", "toolkit_build_file")
load(":unavailable.bzl", "unavailable_build_file")

visibility("//cuda/...")

_ADVICE = ("Set --repo_env=CUDA_PATH to a directory that has bin/nvcc, give cuda.toolkit a toolkit_path, or download a toolkit " +
           "with cuda.redist_json. To skip the CUDA targets, build with --@rules_fatbin//cuda:enable=False.")

_FOUND = """\
load("@bazel_skylib//rules:common_settings.bzl", "bool_setting")
{}
bool_setting(name = "found", build_setting_default = {}, visibility = ["//visibility:public"])
"""

def host_platform(os):
    """Returns the platform of the machine that runs Bazel, given a context's `os`."""
    return "linux-sbsa" if os.arch == "aarch64" else "linux-x86_64"

def _find_root(rctx):
    for origin, value in [("toolkit_path", rctx.attr.toolkit_path), ("CUDA_PATH", rctx.getenv("CUDA_PATH"))]:
        if value:
            return rctx.path(value) if value.startswith("/") else rctx.workspace_root.get_child(value), "{} is \"{}\", which has no bin/nvcc.".format(origin, value)
    rctx.getenv("PATH")
    nvcc = rctx.which("nvcc")
    root = nvcc.realpath.dirname.dirname if nvcc else rctx.path("/usr/local/cuda")
    return root, "CUDA_PATH is not set, no nvcc is on PATH, and there is no /usr/local/cuda."

def _is_native(rctx):
    return (rctx.attr.platform == "linux-x86_64") == (host_platform(rctx.os) == "linux-x86_64")

def _find_layout(rctx, root):
    rctx.watch(root.get_child(PROGRAMS["nvcc"]))
    return toolkit_layout(rctx, root, rctx.attr.platform, _is_native(rctx))

# A new header or library must fetch the toolkit's repository again. But Bazel fails every build once a directory whose
# entries it watches has been deleted. So they are watched through a second repository, which always has these
# directories: each is a link to one of the toolkit's, or is empty. No layout has more.
_WATCHED = [str(number) for number in range(32)]

def _directories_impl(rctx):
    layout = _find_layout(rctx, _find_root(rctx)[0])
    directories = [directory for _, directory, _ in layout.directories] if layout else []
    for directory in directories:
        rctx.watch(directory)
    links = dict(zip(_WATCHED, [directory for directory in directories if directory.is_dir]))
    for name in _WATCHED:
        if name in links:
            rctx.symlink(links[name], name)
        else:
            rctx.file(name + "/empty")
    rctx.file("BUILD.bazel")

def _link_toolkit(rctx, root, problem):
    """Returns what `probe` does, with no facts for a toolkit of another CPU."""
    for name in _WATCHED:
        rctx.path(rctx.attr.directories).dirname.get_child(name).readdir(watch = "yes")
    native, layout = _is_native(rctx), _find_layout(rctx, root)
    if not layout:
        return None, problem
    files = toolkit_files(layout)
    required = ["include/cuda_runtime.h", "lib/libcudadevrt.a"] + ([PROGRAMS[name] for name in TOOL_NAMES] if native else [])
    missing = [path for path in required if path not in files or not files[path].exists]
    if missing:
        # Installing them must make Bazel look again.
        for path in [files[path] for path in missing if path in files]:
            rctx.watch(path)
        return None, "the one in {} lacks {} for {}.".format(root, ", ".join(missing), rctx.attr.platform)
    for path, file in files.items():
        if file.exists:
            rctx.symlink(file, path)
        else:
            rctx.watch(file)
    if not native:
        return None, None
    nvcc, ptxas = files[PROGRAMS["nvcc"]], files[PROGRAMS["ptxas"]]
    rctx.watch(nvcc)
    facts, problem = probe(rctx, nvcc, ptxas)
    if facts:
        note_if_newer(facts["version"], probed = True)
    return facts and facts | {"installed": True}, problem

def _installed_toolkit_impl(rctx):
    root, problem = _find_root(rctx)
    facts, problem = _link_toolkit(rctx, root, problem)
    if problem:
        build = unavailable_build_file(list(TARGETS | EXEC_TARGETS), "No usable CUDA toolkit was found: {} {}".format(problem, _ADVICE))
    else:
        build = toolkit_build_file({
            "advice": "Install it there, or download it; see docs/toolkits.md.",
            "product_advice": "Install it there, or download it with cuda.library; see docs/toolkits.md.",
            "what": "the toolkit in {}".format(root),
        }, facts)
    rctx.file("BUILD.bazel", _FOUND.format(build, not problem))
    rctx.file("versions.bzl", "VERSIONS = {}\n".format([facts["version"]] if facts else []))
    rctx.file("toolkit.json", json.encode({"problem": problem, "version": facts and facts["version"]}))

_ATTRS = {"platform": attr.string(), "toolkit_path": attr.string()}

_directories = repository_rule(implementation = _directories_impl, attrs = _ATTRS, configure = True)

_installed_toolkit = repository_rule(implementation = _installed_toolkit_impl, attrs = _ATTRS | {"directories": attr.label()}, configure = True)

def installed_toolkit(name, **attributes):
    """Declares the repository, which never fails: without a toolkit, its targets do."""
    _directories(name = "watched_" + name, **attributes)
    _installed_toolkit(name = name, directories = "@watched_{}//:BUILD.bazel".format(name), **attributes)
