"""The functions behind `//cuda:build_defs.bzl`."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//cuda/private/rules:cuda_library.bzl", _cuda_library = "cuda_library")

visibility("//cuda/...")

def if_cuda(if_true, if_false = []):
    """Selects by `--@rules_fatbin//cuda:enable`.

    Args:
      if_true: The value when CUDA is enabled.
      if_false: The value when it is not.

    Returns:
      A `select()`.
    """
    return select({Label("//cuda:is_enabled"): if_true, "//conditions:default": if_false})

def if_cuda_is_configured(x, no_cuda = []):
    """The same as `if_cuda`, since there is no step that configures these rules.

    Args:
      x: The value when CUDA is enabled.
      no_cuda: The value when it is not.

    Returns:
      A `select()`.
    """
    return if_cuda(x, no_cuda)

def cuda_default_copts():
    """The options that `cuda_library` here adds: the macro `GOOGLE_CUDA`, and compression of all device code.

    Returns:
      A value for `copts`.
    """
    return if_cuda(["-DGOOGLE_CUDA=1", "-Xcuda-fatbinary=--compress-all"])

def cuda_header_library(name, hdrs, include_prefix = None, strip_include_prefix = None, deps = [], **kwargs):
    """A library whose headers can be included both under a prefix and through `includes`.

    Args:
      name: The target's name.
      hdrs: The headers.
      include_prefix: As for `cc_library`.
      strip_include_prefix: As for `cc_library`.
      deps: As for `cc_library`.
      **kwargs: More attributes of `cc_library`.
    """
    shared = {key: kwargs.get(key) for key in ["tags", "target_compatible_with", "testonly"]}
    prefixed = dict(hdrs = hdrs, include_prefix = include_prefix, strip_include_prefix = strip_include_prefix)
    cc_library(name = name + "_virtual", deps = deps, visibility = ["//visibility:private"], **(prefixed | shared))
    cc_library(name = name, textual_hdrs = hdrs, deps = [name + "_virtual"] + deps, **kwargs)

def cuda_library(name, copts = [], **kwargs):
    """The `cuda_library` of `defs.bzl`, with `cuda_default_copts()` ahead of its `copts`.

    Args:
      name: The target's name.
      copts: Options for the CUDA compiler.
      **kwargs: More attributes of that rule.
    """
    _cuda_library(name = name, copts = cuda_default_copts() + copts, **kwargs)
