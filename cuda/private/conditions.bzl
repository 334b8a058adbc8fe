"""Helpers for `select()` and `target_compatible_with`."""

visibility("//cuda/...")

def requires_cuda():
    """Makes Bazel skip a target when CUDA is disabled, when no toolkit is found, or on a platform such as macOS or Windows.

    The `cuda_*` rules are skipped by themselves when CUDA is disabled. In the other cases they fail, and say what to set.

    Returns:
      A value for `target_compatible_with`.
    """
    return requires_enabled() + select({
        Label("//cuda:is_valid_toolchain_found"): [],
        "//conditions:default": [Label("//cuda:valid_toolchain_is_configured")],
    })

def requires_enabled():
    """The part of `requires_cuda` that does not look for a toolkit."""
    return select({Label("//cuda:is_enabled"): [], "//conditions:default": [Label("//cuda:rules_are_enabled")]})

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
