"""Turns `archs` and `include_ptx` into the front ends of a target.

A front end is one run of the compiler over each source. It is a struct of:
  virtual: the arch that it compiles for, such as "compute_80";
  reals: the archs that machine code is made for, such as ["sm_80", "sm_86"];
  ptx: whether its PTX is embedded;
  lto: whether the machine code is left for the device link to make, from IR.

The functions return a result and None, or None and a message.
"""

load(":lists.bzl", "KEYWORDS", "normalize")
load(":names.bzl", "is_version", "ptx_suits", "sort_key", "suggestion", "version_of")

visibility("//cuda/...")

_KINDS = ["sm", "compute", "lto"]

def _check_name(name, toolkit):
    kind, _, version = name.partition("_")
    if kind not in _KINDS or not is_version(version):
        known = [kind + "_" + version_of(arch) for kind in _KINDS for arch in toolkit.archs] + KEYWORDS
        return ("\"{}\" is not a GPU architecture.{} Write names such as \"sm_80;sm_90,compute_90\", " +
                "or a list as CMake or PyTorch takes it.").format(name, suggestion(name, known))
    if "sm_" + version not in toolkit.archs:
        hint = suggestion("sm_" + version, toolkit.archs) if sort_key(name) > sort_key(toolkit.archs[0]) else ""
        return "the installed CUDA {} does not support {}.{} It supports {}.".format(toolkit.version, name, hint, " ".join(toolkit.archs))
    return None

def _parse_spec(spec, toolkit):
    prefix, _, listed = spec.rpartition(":")
    names = [name for name in listed.split(",") if name]
    for name in names + ([prefix] if prefix else []):
        error = _check_name(name, toolkit)
        if error:
            return None, error
    if not names or (prefix and not prefix.startswith("compute_")):
        return None, "\"{}\" is not of the form \"compute_80:sm_80,sm_86\".".format(spec)
    virtual = prefix or "compute_" + version_of(sorted(names, key = sort_key)[0])
    for name in names:
        if not ptx_suits(virtual, name) or (name.startswith("compute_") and name != virtual):
            return None, "in \"{}\", {} cannot be made from {}. Give it a spec of its own, after a \";\".".format(spec, name, virtual)
    return struct(virtual = virtual, names = names), None

def parse_archs(text, toolkit):
    """Reads an arch list.

    Args:
      text: The list. If it is empty, the result is the toolkit's default arch with its PTX.
      toolkit: A struct with `version`, `archs`, `default_arch` and `native_archs`.

    Returns:
      The front ends, oldest first, and an error.
    """
    specs, error = normalize(text, toolkit)
    if error:
        return None, error
    names_by_virtual = {}
    virtual_by_real = {}
    for spec in specs or ["{},compute_{}".format(toolkit.default_arch, version_of(toolkit.default_arch))]:
        parsed, error = _parse_spec(spec, toolkit)
        if error:
            return None, error
        names_by_virtual.setdefault(parsed.virtual, []).extend(parsed.names)
        for real in ["sm_" + version_of(name) for name in parsed.names if name != parsed.virtual]:
            if virtual_by_real.setdefault(real, parsed.virtual) != parsed.virtual:
                return None, "{} is made from both {} and {}. Keep one of them.".format(real, virtual_by_real[real], parsed.virtual)
    return [
        struct(
            virtual = virtual,
            reals = sorted([real for real, source in virtual_by_real.items() if source == virtual], key = sort_key),
            ptx = virtual in names_by_virtual[virtual],
            lto = any([name.startswith("lto_") for name in names_by_virtual[virtual]]),
        )
        for virtual in sorted(names_by_virtual, key = sort_key)
    ], None

def apply_include_ptx(front_ends, patterns):
    """Decides which front ends embed their PTX. For each, the last pattern that matches wins.

    Args:
      front_ends: What `parse_archs` returned.
      patterns: Each is `all`, `sm_N`, `no-all` or `no-sm_N`. `sm_N` matches the front end
        that compiles for it or that it is made from.

    Returns:
      The front ends that still make something, and an error.
    """
    rules = []
    for pattern in patterns:
        subject = pattern.strip().lower().removeprefix("no-")
        if subject != "all" and not (subject.startswith("sm_") and is_version(subject.removeprefix("sm_"))):
            return None, "\"{}\" is not one of all, no-all, sm_N and no-sm_N. Give each its own flag or list item.".format(pattern)
        rules.append((subject, not pattern.strip().lower().startswith("no-")))
    kept = []
    for front in front_ends:
        ptx = front.ptx
        for subject, include in rules:
            if subject in ["all", "sm_" + version_of(front.virtual)] + front.reals:
                ptx = include
        if ptx or front.reals:
            kept.append(struct(virtual = front.virtual, reals = front.reals, ptx = ptx, lto = front.lto))
    if not kept:
        return None, "the archs ask only for PTX, and {} leaves none of it. Add an sm_ arch, or keep the PTX.".format(patterns)
    return kept, None

def with_lto(front_ends):
    """Returns the front ends with their machine code left to the device link."""
    return [struct(virtual = front.virtual, reals = front.reals, ptx = front.ptx, lto = bool(front.reals)) for front in front_ends]

def without_lto(front_ends):
    """Returns the front ends with machine code in place of IR."""
    return [struct(virtual = front.virtual, reals = front.reals, ptx = front.ptx, lto = False) for front in front_ends]

def assembled_archs(front):
    """Returns the archs that ptxas runs for. For a virtual arch it only checks PTX that no cubin is made from."""
    if front.reals and not front.lto:
        return front.reals
    return [front.virtual] if front.ptx else []
