"""Compiling and device-linking in rules of your own. docs/rule-authors.md shows how."""

load("//cuda/private:cuda_common.bzl", _cuda_common = "cuda_common")

# Compiles and device-links in a rule of your own; see [Writing your own rules](rule-authors.md). The rule's `attrs` must include
# `cuda_common.attrs`, its `fragments` `cuda_common.fragments`, and its `toolchains` `cuda_common.toolchains`. Each attribute
# whose targets it passes as `deps` needs `cuda_common.deps_aspect` among its `aspects`.
cuda_common = _cuda_common
