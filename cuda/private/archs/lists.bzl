"""Rewrites the arch lists of CMake and PyTorch, and untidy ones, in rules_cuda's grammar."""

load(":names.bzl", "is_version", "number_of", "suffix_of", "version_of")

visibility("//cuda/...")

KEYWORDS = ["all", "all-major", "native"]

def _split(text):
    # A space beside a comma or a colon is stray. Any other separates specs, as in PyTorch's lists.
    text = " ".join([word for line in text.lower().replace("\t", " ").splitlines() for word in line.split(" ") if word])
    for mark in [",", ":", "+"]:
        text = text.replace(" " + mark, mark).replace(mark + " ", mark)
    specs = [spec.strip(",") for spec in text.replace(" ", ";").split(";")]
    return [spec for spec in specs if spec]

def _from_keyword(keyword, toolkit):
    if keyword == "native":
        if not toolkit.native_archs:
            return None, ("\"native\" needs a GPU on the machine that runs Bazel, and nvidia-smi found none. " +
                          "Name the archs, such as \"sm_90\"; after adding a GPU, run `bazel fetch --force --configure`.")
        return toolkit.native_archs, None
    names = [name for name in toolkit.archs if not suffix_of(name)]
    if keyword == "all-major":
        names = [name for name in names if name == names[0] or number_of(name) % 10 == 0]

    # As nvcc does, with the PTX of the newest major arch.
    newest_major = [name for name in names if number_of(name) % 10 == 0][-1]
    return names + ["compute_" + version_of(newest_major)], None

def _from_number(spec):
    """Returns the spec for CMake's "90", "90-real" or "90-virtual", or PyTorch's "9.0" or "9.0+ptx"; or None."""
    if "." in spec:
        major, _, minor = spec.removesuffix("+ptx").partition(".")
        version = major + minor if len(minor.rstrip("af")) == 1 else ""
        kinds = ["sm", "compute"] if spec.endswith("+ptx") else ["sm"]
    else:
        version, dash, kind = spec.partition("-")
        kinds = {"": ["sm", "compute"], "-real": ["sm"], "-virtual": ["compute"]}.get(dash + kind)
    if not kinds or not is_version(version):
        return None
    return ",".join([kind + "_" + version for kind in kinds])

def normalize(text, toolkit):
    """Returns the specs of an arch list, each in rules_cuda's grammar unless it is a mistake.

    Args:
      text: The list, as the user typed it.
      toolkit: A struct with `archs`, those that it supports, and `native_archs`.

    Returns:
      A list of specs and None, or None and a message.
    """
    specs = []
    for spec in _split(text):
        if spec in KEYWORDS:
            expanded, error = _from_keyword(spec, toolkit)
            if error:
                return None, error
            specs.extend(expanded)
        elif "," in spec and [part for part in spec.split(",") if _from_number(part) or part in KEYWORDS]:
            return None, ("\"{}\" is ambiguous: a comma makes archs share one front end, which only names such as \"sm_80,sm_86\" can say. " +
                          "For separate archs write \"{}\".").format(spec, spec.replace(",", ";"))
        else:
            specs.append(_from_number(spec) or spec)
    return specs, None
