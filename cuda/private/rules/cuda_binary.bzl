"""cuda_binary and cuda_test: the real cc_binary and cc_test, over a target that compiles and device-links."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//cuda/private:labels.bzl", "INNER_SUFFIX")
load("//cuda/private/archs:conditions.bzl", "requires_any")
load(":attributes.bzl", "COMPILE_ATTRS")
load(":cuda_library.bzl", "cuda_program_code")
load(":test_gpus.bzl", "with_gpus")

visibility("//cuda/...")

_CODE_ONLY = list(COMPILE_ATTRS) + ["alwayslink", "archs", "deps", "device_linkopts", "host_linkopts", "include_ptx", "rdc", "runtime"]

_BOTH = [
    "additional_linker_inputs",
    "applicable_licenses",
    "compatible_with",
    "data",
    "deprecation",
    "dynamic_deps",
    "features",
    "package_metadata",
    "restricted_to",
    "tags",
    "target_compatible_with",
    "testonly",
    "toolchains",
    "visibility",
]

def _program(cc_rule, name, kwargs, code_kwargs):
    # Without its sources a program has no main, so Bazel should skip it. The conditions know only the build's archs.
    required = None if kwargs.get("archs") else requires_any(kwargs.get("supported_archs"))
    if required:
        kwargs["target_compatible_with"] = (kwargs.get("target_compatible_with") or []) + required
    code_kwargs = {"alwayslink": True} | code_kwargs | {key: value for key, value in kwargs.items() if key in _CODE_ONLY + _BOTH and value != None}

    # A test's claim on a GPU must not make its compiles wait for one.
    code_kwargs["tags"] = depset([tag for tag in code_kwargs.get("tags") or [] if not tag.startswith("resources:") and tag != "requires-gpu"] + ["manual"]).to_list()
    cuda_program_code(name = name + INNER_SUFFIX, program_linkopts = kwargs.get("linkopts"), **code_kwargs)
    cc_rule(name = name, deps = [name + INNER_SUFFIX], **{key: value for key, value in kwargs.items() if key not in _CODE_ONLY})

def cuda_binary(name, **kwargs):
    """A program, or with `linkshared = True` a plug-in, with the device link of all that it depends on.

    Args:
      name: The target's name.
      **kwargs: The attributes of `cuda_library` and of `cc_binary`.
    """

    # Properties with a dot are for an execution group of cc_binary's.
    placement = {"exec_compatible_with": kwargs.get("exec_compatible_with")}
    if type(kwargs.get("exec_properties")) == "dict":
        placement["exec_properties"] = {key: value for key, value in kwargs["exec_properties"].items() if "." not in key}
    _program(cc_binary, name, kwargs, placement)

def cuda_test(name, gpus = None, tests_per_gpu = None, **kwargs):
    """A test, with the device link of all that it depends on.

    `exec_properties` and `exec_compatible_with` do not reach the CUDA actions, so the test can run on
    GPU workers while its sources compile on others.

    Args:
      name: The target's name.
      gpus: How many GPUs the test needs. It waits until that many are free, sees only those, and gets the tag
        `requires-gpu`; see [Testing on GPUs](testing-on-gpus.md).
      tests_per_gpu: Lets this many tests that set it share a GPU.
      **kwargs: The attributes of `cuda_library` and of `cc_test`.
    """
    _program(cc_test, name, with_gpus(name, kwargs, gpus, tests_per_gpu), {"testonly": True})
