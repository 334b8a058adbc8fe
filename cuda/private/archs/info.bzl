"""The archs flag as other rules read it, in rules_cuda's form."""

load(":lists.bzl", "KEYWORDS", "normalize")
load(":names.bzl", "is_version", "sort_key")

visibility("//cuda/...")

KNOWN_ARCHS = "30 32 35 37 50 52 53 60 61 62 70 72 75 80 86 87 88 89 90 90a".split(" ") + [
    number + suffix
    for number in ["100", "101", "103", "107", "110", "120", "121"]
    for suffix in ["", "a", "f"]
]

CudaArchsInfo = provider(
    doc = "The value of `@rules_fatbin//cuda:archs`, for a rule that has that target as an attribute.",
    fields = {
        "arch_specs": """A struct for each spec. Its `stage1_arch` is the virtual arch, such as `"80"`. Its `stage2_archs` are
structs of `arch` and the booleans `gpu`, `virtual` and `lto`. The list is empty if only a toolkit or a GPU
can say what the flag means: when it is unset, or has `all`, `all-major` or `native`.""",
    },
)

def _spec(text):
    prefix, _, listed = text.rpartition(":")
    names = [name.partition("_") for name in listed.split(",") if name]
    if not names or [kind for kind, _, version in names if kind not in ("sm", "compute", "lto") or not is_version(version)]:
        return None
    return struct(
        stage1_arch = (prefix or sorted(["".join(name) for name in names], key = sort_key)[0]).partition("_")[2],
        stage2_archs = [struct(arch = version, gpu = kind == "sm", lto = kind == "lto", virtual = kind == "compute") for kind, _, version in names],
    )

def archs_info(text):
    """Reads an arch list without a toolkit. A mistake gives no specs: the CUDA targets explain it.

    Args:
      text: The flag's value.

    Returns:
      A CudaArchsInfo.
    """
    if [keyword for keyword in KEYWORDS if keyword in text.lower()]:
        return CudaArchsInfo(arch_specs = [])
    specs = [_spec(spec) for spec in normalize(text, None)[0] or []]
    return CudaArchsInfo(arch_specs = [] if None in specs else specs)
