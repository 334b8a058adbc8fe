"""The targets of a repository that has a toolkit's files: one component, or all that are installed.

Every such repository declares every target, and one whose files are absent says so. `@cuda` picks among
them. They name what they need through `@cuda`, since it may come from another repository.
"""

load("@rules_cc//cc:cc_import.bzl", "cc_import")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//cuda/private/rules:cuda_import.bzl", "cuda_import")
load("//cuda/private/toolchain:tools.bzl", "TOOL_NAMES", "cuda_tools")
load(":components.bzl", "COMPONENTS", "PROGRAMS", "RUNNABLE", "TARGETS")
load(":libraries.bzl", "IF_PRESENT", "LIBRARIES")
load(":library_rule.bzl", "toolkit_library")
load(":program_rule.bzl", "toolkit_program")
load(":unavailable.bzl", "unavailable")

# Repositories that the module extension makes load this file.
visibility("public")

_INCLUDE_DIRS = ["include", "include/cccl", "nvvm/include"]

def _glob(*patterns):
    return native.glob(patterns, allow_empty = True)

def _index_libraries():
    """Maps "cudart.so" to the shortest versioned file, which is the soname that programs look for at run time."""
    index = {}
    for path in sorted(_glob("lib/lib*", "lib64/lib*", "nvvm/lib64/lib*"), key = lambda path: (path.endswith(".so"), len(path))):
        stem, shared, _ = path.rpartition("/lib")[2].partition(".so")
        index.setdefault(stem + shared, path)
    return index

def _optional_files(library, index):
    return [
        path
        for wanted in library.optional
        for name, path in index.items()
        if name == wanted or (wanted.endswith("*") and name.startswith(wanted[:-1]) and name.endswith(".so"))
    ]

def _sonames(paths):
    """Returns, of the names of each shared library, the shortest one that has a version."""
    index = {}
    for path in sorted(paths, key = lambda path: (path.endswith(".so"), len(path))):
        index.setdefault(path.partition(".so")[0], path)
    return index.values()

def _lacks(name, missing, origin):
    """Declares an unavailable target if anything is missing, and returns whether it did."""
    if missing:
        advice = origin["advice"]
        if name in LIBRARIES and not COMPONENTS[LIBRARIES[name].component].keys:
            advice = origin.get("product_advice", advice)
        unavailable(name, "@cuda//:{} is not installed: {} lacks {}. {}".format(name, origin["what"], ", ".join(missing), advice))
    return bool(missing)

def _alias(name, actual, missing, origin):
    if not _lacks(name, missing, origin):
        native.alias(name = name, actual = actual)

def _absent(path):
    return [] if _glob(path) else [path]

def _header_library(name, headers, includes, deps = []):
    cc_library(
        name = name,
        # Textual, so that no C++ toolchain tries to parse them alone.
        textual_hdrs = headers,
        # Otherwise Bazel 9 gives -I, which puts these ahead of a vendored Thrust and shows their warnings.
        features = ["system_include_paths"],
        includes = includes,
        deps = deps,
    )

def _missing_headers(wanted, headers):
    return [header for header in wanted if header and not any(["{}/{}".format(directory, header) in headers for directory in _INCLUDE_DIRS])]

def _library_target(name, library, *, index, headers, origin):
    stubs = _glob("lib/stubs/lib{}.so".format(library.stub)) if library.stub else []
    missing = ["lib" + file for file in library.files + [library.relocatable] if file and file not in index]
    missing += ["stubs/lib{}.so".format(library.stub)] if library.stub and not stubs else []
    missing += _missing_headers([library.header, COMPONENTS[library.component].header], headers)
    _alias(name + IF_PRESENT, name, missing, origin)
    if _lacks(name, missing, origin):
        return
    deps = ["@cuda//:" + need for need in library.needs + [each + IF_PRESENT for each in library.loads] + ["core_headers"]]
    if stubs:
        cc_import(name = name + ".stub", interface_library = stubs[0], system_provided = True)
        deps.insert(0, name + ".stub")
    if library.relocatable:
        cuda_import(name = name + ".relocatable", static_library = index[library.relocatable], linkopts = library.linkopts, deps = deps)
        deps = [name + ".relocatable"] + deps
    toolkit_library(
        name = name,
        srcs = [index[file] for file in library.files] + _optional_files(library, index),
        linkopts = library.linkopts,
        plugins = _sonames(_glob(*["lib/{}*.so*".format(prefix) for prefix in library.plugins])),
        deps = [":headers"] + deps,
    )

def _compat_target(name, origin):
    if not _lacks(name, _absent("compat/libcuda.so.1"), origin):
        toolkit_library(
            name = name,
            # All are linked, since the driver looks for the others only where the system's would be.
            srcs = _sonames(_glob("compat/libcuda.so.*", *["compat/libnvidia-{}*.so.*".format(part) for part in ["gpucomp", "nvvm", "ptxjitcompiler", "tileiras"]])),
            # Beside the other libraries, programs that did not ask for it would find it too.
            directory = name,
            deps = ["@cuda//:core_headers"],
        )

def _runnable_targets(origin):
    for name, program in RUNNABLE.items():
        if not _lacks(name, _absent(program.path), origin):
            toolkit_program(
                name = name,
                data = native.glob([name + "/*"], allow_empty = True),
                on_path = ["@cuda//:nvdisasm" + IF_PRESENT] if name == "cuobjdump" else [],
                program = program.path,
            )
    for name in ["nvdisasm", "tools.nvdisasm"]:
        native.filegroup(name = name + IF_PRESENT, srcs = _glob(RUNNABLE["nvdisasm"].path))

_SANITIZER_TARGETS = {
    "compute_sanitizer_bin": RUNNABLE["compute-sanitizer"].path,
    "compute_sanitizer_files": "sanitizer.files",
    "sanitizer_all_files": "sanitizer.all_files",
    "sanitizer_headers": "sanitizer.headers",
}

def _sanitizer_targets(origin):
    """Its files are in a directory of their own. Some of its headers have the names of CUPTI's."""
    _header_library("sanitizer.headers", _glob("compute-sanitizer/include/**"), ["compute-sanitizer/include"], ["@cuda//:core_headers"])
    native.filegroup(name = "sanitizer.files", srcs = _glob("compute-sanitizer/*"))
    native.filegroup(name = "sanitizer.all_files", srcs = _glob("compute-sanitizer/**"))
    for name, actual in _SANITIZER_TARGETS.items():
        _alias(name, actual, _absent(RUNNABLE["compute-sanitizer"].path), origin)

def toolkit_targets(name, origin, facts = None):
    """Declares the targets.

    Args:
      name: The name of the target that has the programs.
      origin: For messages, a dict of `what` these files are, `advice` on getting more, and perhaps `product_advice`.
      facts: What `probe` returned, if nvcc is here.
    """
    headers = {path: None for path in _glob("include/**", "nvvm/include/**")}
    _header_library("headers", list(headers), [directory for directory in _INCLUDE_DIRS if any([path.startswith(directory + "/") for path in headers])])
    native.filegroup(name = "all_files", srcs = _glob("bin/**", "include/**", "lib/**", "lib64/**", "nvvm/**", "LICENSE"))
    native.filegroup(name = "license", srcs = _glob("LICENSE"))
    for component, details in COMPONENTS.items():
        for kind in ["all_files", "headers", "license"]:
            for target in [component + "_" + kind + suffix for suffix in ["", IF_PRESENT]]:
                if target in TARGETS and target not in _SANITIZER_TARGETS:
                    _alias(target, kind, _missing_headers([details.header], headers), origin)
    _sanitizer_targets(origin)

    index = _index_libraries()
    for library_name, library in LIBRARIES.items():
        _library_target(library_name, library, index = index, headers = headers, origin = origin)

    _compat_target("cuda_compat", origin)
    _runnable_targets(origin)
    for file, path in (PROGRAMS | {"cuda.h": "include/cuda.h"}).items():
        _alias(file, path, _absent(path), origin)
    native.filegroup(name = "compiler_root", srcs = _glob("bin/**"))
    if not _lacks(name, [] if facts else ["an nvcc for this platform"], origin):
        cuda_tools(name = name, nvdisasm = "@cuda//:tools.nvdisasm" + IF_PRESENT, **(facts | {tool: "@cuda//:" + tool for tool in TOOL_NAMES}))

def toolkit_build_file(origin, facts):
    """Returns the text of a BUILD file that calls `toolkit_targets`."""
    return """\
load({}, "toolkit_targets")

package(default_visibility = ["//visibility:public"])

toolkit_targets(name = "tools", origin = {}, facts = {})
""".format(repr(str(Label(":targets.bzl"))), origin, facts)
