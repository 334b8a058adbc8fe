"""The repository `@local_config_cuda`: `@cuda` under the names that XLA, JAX and TensorFlow use."""

load("//cuda/private/toolkit/headers:headers.bzl", "CORE_HEADERS", "PRODUCT_HEADERS", "TOOLKIT_HEADERS")

visibility("//cuda/...")

_SAME = "cublas cuda_runtime cudnn cufft cupti curand cusolver cusparse nvjitlink nvml nvrtc".split(" ")
_HEADERS_ONLY = "cccl crt cublas cudart cudnn cufft cupti curand cusolver cusparse nvcc nvjitlink nvml nvrtc nvtx profiler_api".split(" ")

_TARGETS = {name: name for name in _SAME + [name + "_headers" for name in _HEADERS_ONLY]} | {
    "cub_headers": "cub",
    "cublasLt": "cublaslt",
    "cuda": "cuda_runtime",
    "cuda_driver": "cuda",
    "cuda_headers": "cuda_headers",
    "cudart": "cuda_runtime",
    "cudart_static": "cuda_runtime_static",
    "cudnn_header": "cudnn_headers",
    "implicit_cuda_headers_dependency": "cuda_headers",
}

_BUILD = """\
load("@rules_cc//cc:cc_library.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(name = "long_names", includes = ["include"], textual_hdrs = glob(["include/**"]))

[cc_library(name = name, deps = [":long_names", "@cuda//:" + actual]) for name, actual in {targets}.items()]

alias(name = "libdevice_root", actual = "@cuda//:libdevice")

[alias(name = name, actual = actual) for name, actual in {conditions}.items()]
"""

_FUNCTIONS = ["cuda_default_copts", "cuda_header_library", "cuda_library", "if_cuda", "if_cuda_is_configured"]

def _names(text):
    return [word for word in text.replace("\n", " ").split(" ") if word and not word.endswith("*")]

def _local_config_cuda_impl(rctx):
    directories = {
        "cuda/extras/CUPTI/include": [TOOLKIT_HEADERS["cupti"]],
        "cuda/include": CORE_HEADERS.values() + TOOLKIT_HEADERS.values(),
        "cudnn": [PRODUCT_HEADERS["cudnn"]],
    }
    for directory, lists in directories.items():
        for header in _names(" ".join(lists)):
            rctx.file("cuda/include/third_party/gpus/{}/{}".format(directory, header), "#include <{}>\n".format(header), executable = False)
    conditions = {"using_clang": "compiler_is_clang", "using_nvcc": "compiler_is_nvcc"}
    rctx.file("cuda/BUILD.bazel", _BUILD.format(targets = _TARGETS, conditions = {name: str(Label("//cuda:" + each)) for name, each in conditions.items()}))
    loaded = "load({}, {})\n".format(repr(str(Label("//cuda:build_defs.bzl"))), ", ".join(["_{0} = \"{0}\"".format(name) for name in _FUNCTIONS]))
    rctx.file("cuda/build_defs.bzl", loaded + "".join(["{0} = _{0}\n".format(name) for name in _FUNCTIONS]))
    rctx.file("BUILD.bazel", "alias(name = \"is_cuda_enabled\", actual = {}, visibility = [\"//visibility:public\"])\n".format(repr(str(Label("//cuda:is_enabled")))))

local_config_cuda = repository_rule(implementation = _local_config_cuda_impl)
