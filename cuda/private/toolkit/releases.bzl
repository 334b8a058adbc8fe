"""What each release supports, for a downloaded toolkit whose programs cannot run on the machine that runs Bazel."""

load("//cuda/private/archs:names.bzl", "sort_key")

visibility("//cuda/...")

_TURING_TO_HOPPER = "75 80 86 87 89 90 90a"
_MAXWELL_TO_HOPPER = "50 52 53 60 61 62 70 72 " + _TURING_TO_HOPPER

def _forms(numbers, suffixes):
    return "".join([" {}{}".format(number, suffix) for number in numbers for suffix in [""] + suffixes])

# The first release that has these archs, and the oldest of them that it does not deprecate.
_RELEASES = [
    ([12, 0], _MAXWELL_TO_HOPPER, "50"),
    ([12, 8], _MAXWELL_TO_HOPPER + _forms([100, 101, 120], ["a"]), "75"),
    ([12, 9], _MAXWELL_TO_HOPPER + _forms([100, 101, 103, 120, 121], ["a", "f"]), "75"),
    ([13, 0], _TURING_TO_HOPPER + " 88" + _forms([100, 103, 110, 120, 121], ["a", "f"]), "75"),
]

def version_key(version):
    """Returns the numbers of a version such as 13.0.2, or [] if it is not one."""
    parts = version.partition("-")[0].split(".")
    return [int(part) for part in parts] if len(parts) > 1 and all([part.isdigit() for part in parts]) else []

def release_facts(version):
    """Looks a release up.

    Args:
      version: Such as 13.0.88. One that is newer than the table gets its last row.

    Returns:
      What `probe` would find, or None if the version is older than the table.
    """
    known = [release for release in _RELEASES if release[0] <= version_key(version)]
    if not known:
        return None
    _, archs, default = known[-1]
    return {"archs": sorted(["sm_" + arch for arch in archs.split(" ")], key = sort_key), "default_arch": "sm_" + default, "version": version}
