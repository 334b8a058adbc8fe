"""The flag `per_file_copts`, whose items are PATTERN@OPTION."""

load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:files.bzl", "source_name")
load(":expand.bzl", "tokenize")
load(":options.bzl", "flag", "include_ptx_patterns")
load(":sources.bzl", "CUDA_EXTENSIONS")

visibility("//cuda/...")

PER_FILE = "--@rules_fatbin//cuda:per_file_copts"

def _as_path(pattern):
    return pattern.replace(":", "/").lstrip("/") if pattern.startswith("//") else pattern

def matches(pattern, path):
    """Returns whether a pattern, in which `*` stands for any text, is a whole path or, without a slash, its last part.

    Args:
      pattern: The pattern. It may be written as a label.
      path: A source's path from the workspace.

    Returns:
      A bool.
    """
    if "/" not in pattern:
        path = path.rpartition("/")[2]
    pattern = _as_path(pattern)
    parts = pattern.split("*")
    if len(parts) == 1 or not path.startswith(parts[0]):
        return path == pattern
    rest = path[len(parts[0]):]
    for part in parts[1:-1]:
        if part not in rest:
            return False
        rest = rest[rest.find(part) + len(part):]
    return rest.endswith(parts[-1])

def pattern_mistake(pattern):
    """Says why no CUDA source can match a pattern. Whether one does match is more than a rule can know, since it sees only its own.

    Args:
      pattern: The pattern.

    Returns:
      The end of a sentence, or None.
    """
    path = _as_path(pattern)
    if any([mark in "/" + path for mark in ["\\", "/.*", ".*.", "/^", "?", "[", "|", "{"]]) or path.endswith("$"):
        return "has a regular expression, or a wildcard other than *. Write a path in which * stands for any text"
    if ":" in path or any([part in ("", ".", "..", "...") for part in path.split("/")]):
        return "does not name files from the workspace's root. Write it as in \"kernels/*\" or \"//kernels:gemm.cu\""
    end = path.rpartition("*")[2]
    suffixes = ["." + extension for extension in CUDA_EXTENSIONS]
    if not any([end.endswith(suffix) or "*" in path and suffix.endswith(end) for suffix in suffixes]):
        return "can match no source that is compiled as CUDA. End the pattern with * or with one of " + ", ".join(suffixes)
    return None

def _parse(ctx, item):
    pattern, _, option = item.partition("@")
    words = tokenize(option)
    problem = pattern_mistake(pattern)
    if not pattern or not words:
        problem = "is not PATTERN@OPTION. Write it as in \"kernels/gemm*.cu@-lineinfo\""
    elif include_ptx_patterns(words):
        problem = "chooses PTX, which is the same for all of a target's sources. Use include_ptx"
    if problem:
        refuse(ctx, "\"{}\" in {} {}.".format(item, PER_FILE, problem))
    return pattern, words

def per_file_options(ctx, source):
    """Returns the tuple of the words that the flag gives to a source's File."""
    parsed = [_parse(ctx, item) for item in flag(ctx, "per_file_copts")]
    return tuple([word for pattern, words in parsed if matches(pattern, source_name(source)) for word in words])
