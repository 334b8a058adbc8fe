"""cc_import_versioned_sos, for BUILD files that were written for rules_cuda."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")

visibility("//cuda/...")

def cc_import_versioned_sos(name, shared_library, **kwargs):
    """A prebuilt shared library with its versioned names, one of which a program looks for at run time.

    Args:
      name: The target's name.
      shared_library: A path such as `lib/libfoo.so`. Every file whose path starts with it is taken. There may be none.
      **kwargs: More attributes of `cc_library`.
    """
    cc_library(name = name, srcs = native.glob([shared_library + "*"], allow_empty = True), **kwargs)
