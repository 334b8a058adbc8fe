"""The module extension that makes `@cuda`."""

load("//cuda/private/toolkit:extension.bzl", _toolchain = "toolchain")

toolchain = _toolchain
