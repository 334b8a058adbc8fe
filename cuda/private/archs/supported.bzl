"""Narrows a build's front ends to a target's `supported_archs`. docs/archs.md has the rules."""

load(":info.bzl", "KNOWN_ARCHS")
load(":names.bzl", "is_version", "number_of", "same_family", "sort_key", "suffix_of", "suggestion", "version_of")

visibility("//cuda/...")

def check_pattern(pattern, known):
    """Returns what is wrong with an item of `supported_archs`, or None.

    Args:
      pattern: The item.
      known: The names of the toolkit's real archs.

    Returns:
      A message, or None.
    """
    name = pattern.removesuffix("+")
    if not name.startswith("sm_") or not is_version(name[3:]):
        return "\"{}\" is not an arch.{} Give each item one name, such as \"sm_80\" or \"sm_90a\", or a range such as \"sm_89+\".".format(
            pattern,
            suggestion(name, known),
        )
    if name != pattern and suffix_of(name):
        return "\"{}\" is not a range, since newer GPUs lack what is special to {}. Write \"{}\", or \"sm_{}+\".".format(pattern, name, name, number_of(name))

    # An arch that only another toolkit has is no mistake.
    if name not in known and version_of(name) not in KNOWN_ARCHS:
        return "\"{}\" is not an arch that this toolkit or the rules know.{} The toolkit has {}.".format(pattern, suggestion(name, known), " ".join(known))
    return None

def supports(patterns, arch):
    """Returns whether a target with these items in `supported_archs` is compiled for a real arch of the build."""
    return bool(_candidates(arch, patterns))

def _candidates(asked, patterns):
    """Returns the real archs that the patterns offer for an arch of the build, the most specific first."""
    number, offered = number_of(asked), []
    for pattern in patterns:
        name = pattern.removesuffix("+")
        if name != pattern:
            matches = number >= number_of(name)
        else:
            matches = same_family(number_of(name), number) if suffix_of(name) == "f" else number == number_of(name)
        if matches:
            offered.append(name if suffix_of(name) else "sm_" + version_of(asked))
    return sorted(offered, key = lambda name: (sort_key(name)[1], number_of(name)), reverse = True)

def _resolve(asked, patterns, toolkit):
    """Returns the real archs that stand for an arch of the build, and an error."""
    candidates = _candidates(asked, patterns)
    chosen = [name for name in candidates if name in toolkit.archs][:1]
    if candidates and not chosen:
        return None, "the build's {} would need {}, which the installed CUDA {} does not support. Add an arch that it has, or use a newer toolkit.".format(
            asked,
            candidates[0],
            toolkit.version,
        )

    # A build for a family is for its later members too.
    for member in toolkit.archs if suffix_of(asked) == "f" else []:
        is_covered = any([suffix_of(name) == "f" or number_of(name) == number_of(member) for name in chosen])
        if suffix_of(member) == "f" and same_family(number_of(asked), number_of(member)) and not is_covered:
            chosen += [name for name in _candidates(member, patterns) if name in toolkit.archs][:1]
    return chosen, None

def _virtual(name):
    return "compute_" + version_of(name)

def narrow(front_ends, patterns, toolkit):
    """Intersects front ends with `supported_archs`.

    Args:
      front_ends: What `parse_archs` returned.
      patterns: The items, which `check_pattern` has accepted.
      toolkit: A struct with `archs` and `version`.

    Returns:
      The front ends, oldest first, of which there may be none; and an error.
    """
    virtual_by_real, with_ptx, with_lto = {}, {}, {}
    for front in front_ends:
        resolved = {}
        for asked in [front.virtual] + front.reals:
            resolved[asked], error = _resolve(asked, patterns, toolkit)
            if error:
                return None, error
        stays = front.virtual in [_virtual(name) for name in resolved[front.virtual]]
        virtuals = [front.virtual] if stays else [] if front.reals else [_virtual(name) for name in resolved[front.virtual]]
        for asked in front.reals:
            for real in resolved[asked]:
                virtuals.append(virtual_by_real.setdefault(real, front.virtual if stays and real == asked else _virtual(real)))

                # A link for sm_90 cannot generate the instructions of sm_90a.
                if front.lto and real == asked:
                    with_lto[virtuals[-1]] = None
        if front.ptx:
            # No other GPU can use the PTX of an "a" arch, so it is worth having only if there is no cubin.
            usable = [name for name in virtuals if name == front.virtual or suffix_of(name) != "a" or not front.reals]
            with_ptx.update({name: None for name in (usable[:1] if front.reals else usable)})
    return [
        struct(
            virtual = virtual,
            reals = sorted([real for real, source in virtual_by_real.items() if source == virtual], key = sort_key),
            ptx = virtual in with_ptx,
            lto = virtual in with_lto,
        )
        for virtual in sorted(with_ptx | {virtual: None for virtual in virtual_by_real.values()}, key = sort_key)
    ], None
