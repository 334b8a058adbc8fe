"""Helpers for `select()` and `target_compatible_with`."""

def requires_cuda():
    """Makes Bazel skip a target when CUDA is disabled. The `cuda_*` rules do so by themselves.

    Returns:
      A value for `target_compatible_with`.
    """
    return select({
        Label("//cuda:is_enabled"): [],
        "//conditions:default": [Label("@platforms//:incompatible")],
    })

def if_linux(if_true, if_false = []):
    """Selects by whether the target platform is Linux.

    Args:
      if_true: The value for Linux.
      if_false: The value for any other system.

    Returns:
      A `select()`.
    """
    return select({Label("@platforms//os:linux"): if_true, "//conditions:default": if_false})

def if_windows(if_true, if_false = []):
    """Selects by whether the target platform is Windows.

    Args:
      if_true: The value for Windows.
      if_false: The value for any other system.

    Returns:
      A `select()`.
    """
    return select({Label("@platforms//os:windows"): if_true, "//conditions:default": if_false})
