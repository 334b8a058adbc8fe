"""Tells the rules which Bazel runs them. Only a repository rule can ask."""

visibility("//cuda/...")

def _bazel_version_impl(rctx):
    numbers = [int(part) for part in native.bazel_version.split(".")[:2] if part.isdigit()]
    rctx.file("version.bzl", "# Major and minor, or empty for a Bazel that was not released.\nBAZEL_VERSION = {}\n".format(numbers))
    rctx.file("BUILD.bazel")

# Local, so that it runs again in each new server.
bazel_version = repository_rule(implementation = _bazel_version_impl, local = True)
