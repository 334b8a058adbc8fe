"""A self-checking program for one shape of the dependency graph."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")

def program(name, rule, checks, deps = [], **kwargs):
    """Declares a program whose `main` is plain C++.

    Args:
      name: The program's name.
      rule: `cuda_binary`, `cc_binary` or the like.
      checks: The functions that it runs, each without the `Check` that its name starts with.
      deps: Its libraries.
      **kwargs: More for `rule`.
    """
    cc_library(
        name = name + "_main",
        srcs = ["//linking:main.cc"],
        local_defines = ["CHECKS=" + "".join(["CHECK({})".format(check) for check in checks])],
        tags = ["manual"],
        deps = ["@rules_fatbin//cuda:runtime"],
        alwayslink = True,
        linkstatic = True,
    )
    rule(name = name, deps = [name + "_main"] + deps, **kwargs)
