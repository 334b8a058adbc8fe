"""Which of a relocatable library's archs enter the link for each arch of a program.

`has` is the archs that the library is built for, and `supported` its `supported_archs`.
"""

load(":names.bzl", "cubin_suits", "number_of", "ptx_suits", "same_family", "sort_key", "suffix_of")
load(":supported.bzl", "supports")

visibility("//cuda/...")

def _suits(have, supported, arch):
    if arch.startswith("compute_"):
        return have.startswith("compute_") and ptx_suits(have, arch)

    # As under plain nvcc, sm_90a can enter a link for sm_90.
    return have.startswith("sm_") and (cubin_suits(have, arch) or supported and number_of(have) == number_of(arch))

def linked_from(has, supported, arch):
    """Returns the newest of `has` that suits a real or virtual arch, or None."""
    suitable = [have for have in has if _suits(have, supported, arch)]
    return sorted(suitable, key = sort_key)[-1] if suitable else None

def _later_members(has, supported, family, archs):
    """Returns the archs that a library has for a family's later GPUs, and that none of the program's links takes."""
    taken = [linked_from(has, supported, arch) for arch in archs]
    members = [have for have in has if have.startswith("sm_") and same_family(number_of(family), number_of(have))]
    return [have for have in members if number_of(have) > number_of(family) and have not in taken]

def lacks(has, supported, archs):
    """Says why a program cannot have a library.

    Args:
      has: The library's archs.
      supported: Its `supported_archs`.
      archs: The program's real archs, and the virtual ones whose PTX it embeds.

    Returns:
      What follows the library's label in a message, or None if all is well.
    """
    start = " is built for " + " ".join(has)
    for arch in archs:
        chosen, is_real = linked_from(has, supported, arch), arch.startswith("sm_")
        if not chosen and not is_real:
            return (start + " and lacks PTX for {0}, which the driver would need to link the program for a newer GPU. Add {0} to its archs, " +
                    "or take it out of this target's. If its supported_archs rule that out, set include_ptx = [\"no-all\"] on this target.").format(arch)

        # A link leaves out only a library that is not meant for its GPUs.
        if not chosen and (not supported or supports(supported, arch)):
            return start + " and lacks {0}. Add {0} to its archs, or take it out of this target's.".format(arch)
        if is_real and suffix_of(arch) == "f" and not (chosen and cubin_suits(chosen, arch)):
            for member in _later_members(has, supported, arch, archs):
                return start + ", and a link for {} cannot hold {}. Add sm_{} to this target's archs.".format(arch, member, number_of(member))
    return None
