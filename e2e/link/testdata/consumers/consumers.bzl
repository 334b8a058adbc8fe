"""The columns of the table."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_shared_library", "cc_test")
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary")
load("@rules_go//go:def.bzl", "go_binary")

def consumers(name):
    """Declares NAME.CONSUMER for each consumer but the static library, which the test adds.

    Args:
      name: The producer.
    """
    strict = ["-Wl,--no-undefined"]
    cc_shared_library(name = name + ".cc_shared_library", deps = [name], user_link_flags = strict)
    for consumer, rule, dynamic_deps in [
        ("cc_binary", cc_binary, []),
        ("cc_test", cc_test, []),
        ("cuda_binary", cuda_binary, []),
        ("cc_binary_dynamic", cc_binary, [name + ".cc_shared_library"]),
        ("cuda_binary_dynamic", cuda_binary, [name + ".cc_shared_library"]),
    ]:
        rule(name = name + "." + consumer, srcs = ["main.c"], deps = [name], dynamic_deps = dynamic_deps)
    go_binary(name = name + ".go_binary", srcs = ["main.go"], cdeps = [name], cgo = True)
