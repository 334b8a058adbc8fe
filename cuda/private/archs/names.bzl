"""Names of GPU architectures, and which code suits which GPU.

A name is `sm_90a`, `compute_90a` or `lto_90a`. Its version is `90a`: the number 90 and the suffix `a`.
"""

visibility("//cuda/...")

def version_of(name):
    return name.rpartition("_")[2]

def number_of(name):
    return int(version_of(name).rstrip("af"))

def suffix_of(name):
    return version_of(name).lstrip("0123456789")

def is_version(text):
    """Returns whether text is two or three digits and at most one suffix."""
    digits = text[:-1] if text.endswith(("a", "f")) else text
    return digits.isdigit() and len(digits) in (2, 3) and not digits.startswith("0")

def sort_key(name):
    """Orders archs by number, and then from the least specific to the most."""
    return (number_of(name), ["", "f", "a"].index(suffix_of(name)))

def same_family(older, newer):
    """Returns whether code for the family of the number `older` runs on the GPUs of the number `newer`."""

    # sm_101 has the major version of sm_100 and is unrelated. CUDA 13 renamed it sm_110.
    return older == newer or (older // 10 == newer // 10 and older < newer and 101 not in (older, newer))

def ptx_suits(virtual, target):
    """Returns whether PTX for the arch `virtual` can be compiled for the arch `target`.

    Args:
      virtual: The name of the PTX's arch.
      target: The name of a real or virtual arch.

    Returns:
      A bool.
    """
    if suffix_of(virtual) == "a":
        return version_of(virtual) == version_of(target)
    if suffix_of(virtual) == "f":
        return same_family(number_of(virtual), number_of(target))
    return number_of(virtual) <= number_of(target)

def cubin_suits(built_for, target):
    """Returns whether a cubin for the arch `built_for` can enter a device link for the arch `target`."""
    return ptx_suits(built_for, target) and same_family(number_of(built_for), number_of(target))

def _distance(a, b):
    row = list(range(len(b) + 1))
    for i in range(len(a)):
        above, row = row, [i + 1]
        for j in range(len(b)):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (0 if a[i] == b[j] else 1)))
    return row[-1]

def _digits(text):
    return sorted([c for c in text.elems() if c.isdigit()])

def suggestion(typed, names):
    """Returns " Did you mean NAME?" for the closest of `names`, or "" if none is close.

    Args:
      typed: What the user wrote.
      names: What they may have meant.

    Returns:
      A sentence with a space in front, or "".
    """

    # The digits are the part that people get right, if not always in the right order.
    digits = _digits(typed)
    ranked = sorted([(_distance(typed, name) - (1.5 if digits and _digits(name) == digits else 0), name) for name in names])
    return " Did you mean {}?".format(ranked[0][1]) if ranked and ranked[0][0] <= 2 else ""
