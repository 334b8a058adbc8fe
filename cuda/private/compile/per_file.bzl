"""The flag `per_file_copts`, whose items are PATTERN@OPTION."""

load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:files.bzl", "source_name")
load(":expand.bzl", "tokenize")
load(":options.bzl", "flag", "include_ptx_patterns")

visibility("//cuda/...")

PER_FILE = "--@rules_fatbin//cuda:per_file_copts"

def matches(pattern, path):
    """Returns whether a pattern, in which `*` stands for any text, is a whole path or, without a slash, its last part.

    Args:
      pattern: The pattern. It may be written as a label.
      path: A source's path from the workspace.

    Returns:
      A bool.
    """
    if pattern.startswith("//"):
        pattern = pattern.replace(":", "/").lstrip("/")
    elif "/" not in pattern:
        path = path.rpartition("/")[2]
    parts = pattern.split("*")
    if len(parts) == 1 or not path.startswith(parts[0]):
        return path == pattern
    rest = path[len(parts[0]):]
    for part in parts[1:-1]:
        if part not in rest:
            return False
        rest = rest[rest.find(part) + len(part):]
    return rest.endswith(parts[-1])

def _parse(ctx, item):
    pattern, _, option = item.partition("@")
    words = tokenize(option)
    problem = None
    if not pattern or not words:
        problem = "is not PATTERN@OPTION. Write it as in \"kernels/gemm*.cu@-lineinfo\""
    elif "\\" in pattern or pattern.startswith(".*") or pattern.endswith("$"):
        problem = "has a regular expression. Write a path in which * stands for any text"
    elif include_ptx_patterns(words):
        problem = "chooses PTX, which is the same for all of a target's sources. Use include_ptx"
    if problem:
        refuse(ctx, "\"{}\" in {} {}.".format(item, PER_FILE, problem))
    return pattern, words

def per_file_options(ctx, source):
    """Returns the tuple of the words that the flag gives to a source's File."""
    parsed = [_parse(ctx, item) for item in flag(ctx, "per_file_copts")]
    return tuple([word for pattern, words in parsed if matches(pattern, source_name(source)) for word in words])
