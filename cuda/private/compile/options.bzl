"""Gathers a target's archs and its lists of options, from its spec, its features and the flags.

The builder parses the options; see tools/internal/options. Only those that decide which actions exist are read here.
"""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:features.bzl", "ARCH_ALL", "ARCH_ALL_MAJOR", "ARCH_NATIVE", "is_on")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:resources.bzl", "check_resources")
load("//cuda/private/archs:front_ends.bzl", "apply_include_ptx", "parse_archs", "with_lto")
load("//cuda/private/archs:supported.bzl", "check_pattern", "narrow")
load(":spec.bzl", "new_spec")

visibility("//cuda/...")

_FLAGS = ["archs", "compile_memory_mb", "compile_threads", "copts", "host_copts", "include_ptx", "lto", "per_file_copts"]

FLAG_ATTRS = {"_" + name: attr.label(default = "//cuda:" + name) for name in _FLAGS}

_ARCH_FEATURES = {ARCH_ALL: "all", ARCH_ALL_MAJOR: "all-major", ARCH_NATIVE: "native"}

def flag(ctx, name):
    """Returns the value of one of `FLAG_ATTRS`."""
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value

def include_ptx_patterns(words):
    """Returns the patterns of clang's --[no-]cuda-include-ptx=, which the rules carry out for either compiler.

    Args:
      words: A list of options.

    Returns:
      A list of values for `include_ptx`.
    """
    patterns = []
    for word in words:
        name, _, value = word.partition("=")
        if name in ("--cuda-include-ptx", "--no-cuda-include-ptx"):
            patterns.append(("no-" if name.startswith("--no-") else "") + value)
    return patterns

def toolkit_archs(toolchain):
    """Returns what the functions of //cuda/private/archs need to know of a toolchain."""
    tools = toolchain.tools
    return struct(archs = tools.archs, default_arch = tools.default_arch, native_archs = toolchain.native_archs, version = tools.version)

def front_ends_of(ctx, spec, toolchain):
    """Returns the front ends that the build, or the target's `archs`, asks for.

    Args:
      ctx: The context of a rule that has `FLAG_ATTRS`.
      spec: What the target asks for.
      toolchain: The CUDA toolchain.

    Returns:
      A list; see archs/front_ends.bzl.
    """
    where, text = "the archs attribute", ";".join(spec.archs)
    if not text:
        where, text = "--@rules_fatbin//cuda:archs", flag(ctx, "archs")
        text = text or ";".join([keyword for feature, keyword in _ARCH_FEATURES.items() if is_on(ctx, feature)])
    front_ends, error = parse_archs(text, toolkit_archs(toolchain))
    if error:
        refuse(ctx, "{} Change {}, which is \"{}\".".format(error, where, text))
    patterns = flag(ctx, "include_ptx") + spec.include_ptx + include_ptx_patterns(flag(ctx, "copts") + spec.copts + spec.cxxopts)
    front_ends, error = apply_include_ptx(front_ends, patterns)
    if error:
        refuse(ctx, "in include_ptx, " + error)
    return with_lto(front_ends) if spec.rdc and flag(ctx, "lto") else front_ends

def _supported(ctx, spec, toolchain, front_ends):
    errors = [check_pattern(pattern, toolchain.tools.archs) for pattern in spec.supported_archs]
    if spec.supported_archs and not any(errors):
        front_ends, error = narrow(front_ends, spec.supported_archs, toolkit_archs(toolchain))
        errors = [error]
    for error in errors:
        if error:
            refuse(ctx, "in supported_archs, " + error)
    return front_ends

def _lists(ctx, spec, toolchain, host):
    """The keys are the origins of tools/internal/options, which also knows their order."""
    lists = host.options | {
        "--@rules_fatbin//cuda:copts": flag(ctx, "copts"),
        "--@rules_fatbin//cuda:host_copts": flag(ctx, "host_copts"),
        "copts": spec.copts,
        "cxxopts": spec.cxxopts,
        "features": [word for name, words in toolchain.backend.feature_options.items() if is_on(ctx, name) for word in words],
        "host_copts": spec.host_copts,
        "precompiled_header": ["-include", spec.precompiled_header.path] if spec.precompiled_header else [],
        "ptxasopts": spec.ptxasopts,
    }
    return {name: words for name, words in lists.items() if words}

def _links_openmp(ctx, spec, lists):
    """Returns whether the link is seen to name LLVM's or Intel's OpenMP runtime. Few targets get as far as the search."""
    if not any(["-fopenmp" in word for words in lists.values() for word in words]):
        return False
    words = spec.linkopts + getattr(ctx.attr, "program_linkopts", []) + ctx.fragments.cpp.linkopts
    for linker_input in depset(transitive = [dep[CcInfo].linking_context.linker_inputs for dep in spec.deps + spec.implementation_deps]).to_list():
        files = [library.dynamic_library or library.static_library or library.pic_static_library for library in linker_input.libraries]
        words += list(linker_input.user_link_flags) + [file.basename for file in files if file]
    return any([name in word for word in words for name in ["-lomp", "libomp", "iomp5"]])

def target_options(ctx, spec, toolchain, host):
    """Returns how a target compiles and links device code.

    Args:
      ctx: The context of a rule that has `FLAG_ATTRS`.
      spec: What the target asks for.
      toolchain: The CUDA toolchain.
      host: The host toolchain.

    Returns:
      A struct of `front_ends`, which `supported_archs` may have left empty; `asked`, the front ends before that; `rdc`, which
      an `lto_` arch implies; `lists`, a dict from the name of a list of options to its words;
      `inputs`, the Files that those may name; and `links_openmp`.
    """
    check_resources(ctx)
    asked, lists = front_ends_of(ctx, spec, toolchain), _lists(ctx, spec, toolchain, host)
    return struct(
        asked = asked,
        front_ends = _supported(ctx, spec, toolchain, asked),
        inputs = spec.inputs,
        links_openmp = _links_openmp(ctx, spec, lists),
        lists = lists,
        rdc = spec.rdc or any([front.lto for front in asked]),
    )

def replace(fields, **changes):
    """Returns a copy of a struct, with some fields changed."""
    return struct(**(structs.to_dict(fields) | changes))

def build_options(ctx, toolchain, host, *, virtual, rdc):
    """Returns the options of a target that has none of its own, and one virtual arch."""
    front = struct(lto = False, ptx = True, reals = [], virtual = virtual)
    return struct(front_ends = [front], inputs = [], links_openmp = False, lists = _lists(ctx, new_spec(), toolchain, host), rdc = rdc)

def has_own_options(spec):
    """Returns whether a target gives the compiler options that others may lack."""
    return bool(spec.copts or spec.cxxopts or spec.host_copts)
