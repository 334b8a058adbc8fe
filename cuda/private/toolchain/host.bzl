"""What the rules take from the registered C++ toolchain."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "CC_TOOLCHAIN_TYPE", "find_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

HOST_ATTRS = {
    "_aarch64": attr.label(default = "@platforms//cpu:aarch64"),
    "_fission": attr.label(default = "//cuda/private/toolchain:fission"),
    "_flags_to_skip": attr.label(default = "//cuda:cc_host_compile_flags_to_skip"),
    "_x86_64": attr.label(default = "@platforms//cpu:x86_64"),
}

_UNSUPPORTED_FEATURES = [
    # The C++ compiler cannot check CUDA headers, and the code that it is given has no includes left to check.
    "header_modules",
    "layering_check",
    "parse_headers",
    "use_header_modules",
    # Only Bazel's own rules can hand on a .dwo file, so debug information stays in the object:
    # https://github.com/bazelbuild/bazel/issues/19147
    "per_object_debug_info",
]

# Shows where the toolchain puts a target's options among its own flags.
_TARGET_OPTIONS = "-DRULES_FATBIN_TARGET_OPTIONS"

def _cpu(ctx):
    for cpu in ["x86_64", "aarch64"]:
        if ctx.target_platform_has_constraint(getattr(ctx.attr, "_" + cpu)[platform_common.ConstraintValueInfo]):
            return cpu
    return None

def can_compile_host(ctx):
    """Returns whether `find_host_toolchain` would succeed."""
    return bool(_cpu(ctx) and ctx.toolchains[CC_TOOLCHAIN_TYPE])

def find_host_toolchain(ctx, measured = True):
    """Configures the C++ toolchain for a target.

    Args:
      ctx: The context of a rule that has `HOST_ATTRS`.
      measured: False if `bazel coverage` should leave the target out, whatever its filter says.

    Returns:
      A struct of:
        cc: the keyword arguments that every function of `cc_common` takes;
        compiler, env, files: how to run the C++ compiler;
        options: its flags, as a dict from the name of a list to its words; see tools/internal/options;
        own_directories: where its own headers are;
        instrumented: whether `bazel coverage` measures the target;
        fission: whether C++ targets write their debug information to .dwo files;
        cpu: "x86_64" or "aarch64";
        pic, nopic: which forms of each object `cc_common.compile` would declare.
    """
    if not _cpu(ctx):
        refuse(ctx, "CUDA needs a target platform with the CPU x86_64 or aarch64. Choose one with --platforms.")
    toolchain = find_cc_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = [name for name in ctx.features if name not in _UNSUPPORTED_FEATURES],
        unsupported_features = ctx.disabled_features + _UNSUPPORTED_FEATURES,
    )
    pic = toolchain.needs_pic_for_dynamic_libraries(feature_configuration = features)
    prefers_pic = (ctx.var["COMPILATION_MODE"] != "opt" or
                   cc_common.is_enabled(feature_configuration = features, feature_name = "prefer_pic_for_opt_binaries"))
    action = dict(feature_configuration = features, action_name = ACTION_NAMES.cpp_compile)
    instrumented = measured and ctx.configuration.coverage_enabled and ctx.coverage_instrumented()
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = [_TARGET_OPTIONS],
        # Some toolchains give their flags for coverage only where this is set.
        variables_extension = {"gcov_gcno_file": "unused"} if instrumented else {},
    )
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action)
    split = flags.index(_TARGET_OPTIONS) if _TARGET_OPTIONS in flags else len(flags)
    options = {
        "--copt or --cxxopt": ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        "the C++ toolchain": flags[:split],
        "the C++ toolchain's last flags": flags[split + 1:],
    }
    skipped = ctx.attr._flags_to_skip[BuildSettingInfo].value
    return struct(
        cc = dict(actions = ctx.actions, cc_toolchain = toolchain, feature_configuration = features),
        compiler = cc_common.get_tool_for_action(**action),
        cpu = _cpu(ctx),
        env = cc_common.get_environment_variables(variables = variables, **action),
        files = toolchain.all_files,
        fission = ctx.var["COMPILATION_MODE"] in ctx.attr._fission[BuildSettingInfo].value,
        instrumented = instrumented,
        options = {name: [word for word in words if word not in skipped] for name, words in options.items()},
        # A path in the output base would keep checkouts from sharing cache entries. The builder accepts those anyway.
        own_directories = [path for path in toolchain.built_in_include_directories if not (path.startswith("/") and "external" in path.split("/"))],
        nopic = not (pic and prefers_pic),
        pic = pic,
    )

def archive(host, name, objects, alwayslink):
    """Returns a LibraryToLink with only static libraries, in each form that `objects` has.

    Args:
      host: What `find_host_toolchain` returned.
      name: The library's name.
      objects: A list of CcCompilationOutputs.
      alwayslink: Whether programs take every object from it.

    Returns:
      A LibraryToLink, or None if there are no objects.
    """
    _, outputs = cc_common.create_linking_context_from_compilation_outputs(
        name = name,
        compilation_outputs = cc_common.merge_compilation_outputs(compilation_outputs = objects),
        alwayslink = alwayslink,
        disallow_dynamic_library = True,
        **host.cc
    )
    return outputs.library_to_link

def in_both_forms(host, objects):
    """Returns CcCompilationOutputs for objects that suit programs and shared libraries alike."""
    return cc_common.create_compilation_outputs(
        objects = depset(objects) if host.nopic else None,
        pic_objects = depset(objects) if host.pic else None,
    )

def archive_file(library):
    """Returns the one form of a library that programs link, so that a build of it compiles nothing twice."""
    return library.static_library or library.pic_static_library
