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
    ([13, 4], _TURING_TO_HOPPER + " 88" + _forms([100, 103, 107, 110, 120, 121], ["a", "f"]), "75"),
]

_NEWEST_KNOWN = [13, 5]

def version_key(version):
    """Returns the numbers of a version such as 13.0.2, or [] if it is not one."""
    parts = version.partition("-")[0].split(".")
    return [int(part) for part in parts] if len(parts) > 1 and all([part.isdigit() for part in parts]) else []

def version_spellings(versions):
    """Returns a dict from each value that the flag `version` can have to the version that it means, given those, oldest first."""
    return {"": versions[-1]} | {".".join(version.split(".")[:2]): version for version in versions} | {version: version for version in versions}

def best_variant(names, version):
    """Chooses among builds of a library.

    Args:
      names: Such as "cuda12" and "cuda13.1". Others are passed over.
      version: The toolkit's version.

    Returns:
      The newest name that is for the toolkit's major version and for no later minor one, or None.
    """
    toolkit = version_key(version)
    built_for = {name: version_key(name.removeprefix("cuda") + ".0")[:2] for name in names if name.startswith("cuda")}
    suitable = [name for name, key in built_for.items() if key and key[0] == toolkit[0] and key <= toolkit]
    return sorted(suitable, key = built_for.get)[-1] if suitable else None

def note_if_newer(version, probed):
    """Prints a notice if a toolkit is newer than the table. A repository rule calls this, so it appears once.

    Args:
      version: Such as 13.0.88.
      probed: Whether its own programs said which archs it has.
    """
    if version_key(version)[:2] > _NEWEST_KNOWN:
        known = "{}.{}".format(*_NEWEST_KNOWN)
        effect = "@rules_fatbin//cuda/archs may lack its new archs" if probed else "its programs cannot run here, so it is taken to have the archs of " + known

        # buildifier: disable=print
        print("note: CUDA {} is newer than {}, the newest that rules_fatbin knows. It is used all the same, but {}.".format(version, known, effect))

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
