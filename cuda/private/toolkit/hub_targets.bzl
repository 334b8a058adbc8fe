"""The targets of `@cuda`: aliases that pick a repository by version and platform, so that Bazel fetches no other."""

load(":chosen_tools.bzl", "declare_tools")
load(":components.bzl", "COMPONENTS", "EXEC_TARGETS", "FORMER_HOMES", "PLATFORMS", "TARGETS", "TOOLKIT_LIBRARIES")
load(":libraries.bzl", "IF_PRESENT")
load(":library_rule.bzl", "toolkit_library")
load(":releases.bzl", "version_spellings")
load(":unavailable.bzl", "unavailable")

# Repositories that the module extension makes load this file.
visibility("public")

INSTALLED = "installed"

def _missing(message):
    """Returns the one target that fails with `message`."""
    name = "missing.{}".format(hash(message))
    if not native.existing_rule(name):
        unavailable(name, message)
    return name

def _actual(name, component, version, platform, repositories):
    repository = repositories.get(component) or repositories.get(FORMER_HOMES.get(component))
    if repository:
        return "@{}//:{}".format(repository, name)
    if name.endswith(IF_PRESENT):
        return "nothing" + IF_PRESENT
    if not repositories:
        return _missing("CUDA {} is not declared for {}. Add that to the platforms of its cuda.redist_json.".format(version, platform))
    advice = "Add it to the components of its cuda.redist_json, or declare a cuda.component and name it in cuda.toolkit's components_mapping."
    if not COMPONENTS[component].keys:
        advice = "NVIDIA ships it apart from the toolkit: add cuda.library(name = \"{}\", ...) to MODULE.bazel.".format(component)
    return _missing("CUDA {} is declared without the component \"{}\". {}".format(version, component, advice))

def _by_platform(name, component, version, toolkit):
    settings = ["runs_on_", "forced_to_"] if name in EXEC_TARGETS else ["is_"]
    choices = {
        Label(":" + setting + platform): _actual(name, component, version, platform, toolkit.get(platform, {}))
        for platform in PLATFORMS
        for setting in settings
    }
    return select(choices | {"//conditions:default": "unsupported_platform"})

def _version_settings(versions):
    """Declares a config_setting for each value of the flag, and returns the version that each selects."""
    enabled = {Label("//cuda:enable"): "True"}
    if versions == [INSTALLED]:
        native.config_setting(name = "version.any", flag_values = enabled)
        return {"version.any": INSTALLED}
    spellings = version_spellings(versions)
    for spelling in spellings:
        native.config_setting(name = "version." + (spelling or "newest"), flag_values = enabled | {Label("//cuda:version"): spelling})
    return {"version." + (spelling or "newest"): version for spelling, version in spellings.items()}

def _aliases(toolkits):
    versions = _version_settings(list(toolkits))
    unavailable("nothing" + IF_PRESENT, "")
    unavailable("unknown_version", ("--@rules_fatbin//cuda:version is \"%{{version}}\", and MODULE.bazel declares only {}. " +
                                    "Choose one of those, or add a cuda.redist_json for it.").format(", ".join(toolkits)))
    unavailable("unsupported_platform", "rules_fatbin builds only on Linux and for Linux, not Windows or macOS, with the CPU x86_64 or aarch64. " +
                                        "Choose such a platform with --platforms, give the target target_compatible_with = requires_cuda(), " +
                                        "or skip all CUDA targets with --@rules_fatbin//cuda:enable=False.")
    for name, component in (TARGETS | EXEC_TARGETS).items():
        for version, toolkit in toolkits.items():
            native.alias(name = name + "." + version, actual = _by_platform(name, component, version, toolkit), visibility = ["//visibility:private"])

        # With CUDA disabled nothing matches, and Bazel skips the default and all that depends on it.
        native.alias(name = name, actual = select({setting: name + "." + version for setting, version in versions.items()} | {"//conditions:default": "unknown_version"}))

def hub_targets(name, toolkits, spellings, problem):
    """Declares the targets.

    Args:
      name: The name of the target that has the headers which every CUDA source sees.
      toolkits: A dict from version, oldest first, to platform to component to the name of a repository.
      spellings: See `declare_tools`.
      problem: What is wrong with the tags, if anything. Then every target fails with it.
    """
    if problem:
        for target in TARGETS | EXEC_TARGETS:
            unavailable(target, problem)
    else:
        _aliases(toolkits)
    declare_tools("tools", spellings)
    core = ["cudart_headers", "crt_headers", "nvcc_headers", "cccl_headers"]
    toolkit_library(name = name, deps = core)

    # These two fetch every library, so nothing of the rules' own depends on them.
    toolkit_library(name = "cuda_headers", deps = core + [each + "_headers" + IF_PRESENT for each in TOOLKIT_LIBRARIES])
    libraries = [each + "_all_files" + IF_PRESENT for each in TOOLKIT_LIBRARIES]
    native.filegroup(name = "cuda_all_files", srcs = ["compiler_deps", "cudart_all_files", "cccl_all_files"] + libraries)

    native.filegroup(name = "compiler_deps", srcs = ["nvcc_all_files", "nvvm_all_files", "crt_all_files"])
    native.alias(name = "cuda_license", actual = "cudart_license")
    native.alias(name = "cudadevrt_lib", actual = "cudadevrt_a")
    native.alias(name = "cufile_header_files", actual = "cufile_headers")
