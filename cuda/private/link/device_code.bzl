"""The relocatable device code beneath a target, and the aspect that carries it through C++ rules.

Everything is a depset, or a dict with a key for each distinct arch list, so that a library can offer a
link of its whole closure without flattening it.
"""

load("//cuda/private/archs:names.bzl", "cubin_suits", "number_of", "ptx_suits", "sort_key")
load("//cuda/private/compile:header_owners.bzl", "HeaderOwnersInfo", "header_owners")

visibility("//cuda/...")

_DEPSETS = {
    "covers": "depset of str: the labels of the targets whose device code waits for a link",
    "hidden_debug_info": "depset of CcInfo: under --fission, the implementation_deps whose .dwo files a program must collect",
    "link_inputs": "depset of File: prebuilt code, and what device_linkopts name",
    "linkopts": "depset of tuples of str: each target's device_linkopts",
    "offers": "depset of File: the archives of the links that libraries offer to plain C++ rules",
    "prebuilt": "depset of structs of `file` and `facts`",
    "registered": "depset of File: what each source's host side registers",
    "registered_in_part": "depset of File: the same, for the libraries that have `supported_archs`",
    "sealed": "depset of str: the labels of the targets that a cuda_device_link has linked",
    "units": "depset of str: a label, a tab and a source, for each source",
}

_FIELDS = _DEPSETS | {
    "groups": """dict from a pair, of a tuple of archs and whether `supported_archs` chose them, to the libraries that were built so:
        a struct of `files`, a dict from arch to depset of File; `labels`, a depset of str; and `first_label`""",
    "has_foreign": "bool: whether a library of the real rules_cuda, or of a second copy of these rules, is among the dependencies",
    "has_ir": "bool: whether any of the files is IR for link-time optimisation",
}

DeviceCodeInfo = provider("The device code of a CUDA target and of all beneath it.", fields = _FIELDS)

# An aspect may not return a provider that its target may return too.
_ReachedInfo = provider("The device code beneath any other target.", fields = {"code": "DeviceCodeInfo"})

def device_code(*, groups = {}, has_foreign = False, has_ir = False, **direct):
    """Returns a DeviceCodeInfo from lists."""
    return DeviceCodeInfo(groups = groups, has_foreign = has_foreign, has_ir = has_ir, **{name: depset(direct.get(name)) for name in _DEPSETS})

NO_DEVICE_CODE = device_code()

def library_group(label, files_by_arch, is_partial):
    """Returns `groups` for one library, given its label as a string and a dict from arch to list of File."""
    files = {arch: depset(files) for arch, files in files_by_arch.items()}
    return {(tuple(sorted(files)), is_partial): struct(files = files, first_label = label, labels = depset([label]))}

def merge(infos):
    """Merges a list of DeviceCodeInfo.

    Args:
      infos: The list.

    Returns:
      A DeviceCodeInfo.
    """
    infos = [info for info in infos if info != NO_DEVICE_CODE]
    if len(infos) <= 1:
        return infos[0] if infos else NO_DEVICE_CODE
    alike = {}
    for info in infos:
        for key, group in info.groups.items():
            alike.setdefault(key, []).append(group)
    return DeviceCodeInfo(
        groups = {
            key: struct(
                files = {arch: depset(transitive = [group.files[arch] for group in groups]) for arch in key[0]},
                first_label = groups[0].first_label,
                labels = depset(transitive = [group.labels for group in groups]),
            )
            for key, groups in alike.items()
        },
        has_foreign = any([info.has_foreign for info in infos]),
        has_ir = any([info.has_ir for info in infos]),
        **{name: depset(transitive = [getattr(info, name) for info in infos]) for name in _DEPSETS}
    )

def seal_of(code):
    """Returns what is left of a DeviceCodeInfo once it is linked: only the labels that it covered."""
    kept = {"hidden_debug_info": code.hidden_debug_info, "sealed": depset(transitive = [code.covers, code.sealed])}
    return DeviceCodeInfo(groups = {}, has_foreign = False, has_ir = False, **({name: depset() for name in _DEPSETS} | kept)) if any(kept.values()) else NO_DEVICE_CODE

def was_searched(target):
    """Returns whether `device_code_aspect` was applied to a target that has CcInfo."""
    return HeaderOwnersInfo in target

def beneath(targets):
    """Returns the DeviceCodeInfo of dependencies that `device_code_aspect` was applied to."""
    return merge([
        target[DeviceCodeInfo] if DeviceCodeInfo in target else target[_ReachedInfo].code
        for target in targets
        if DeviceCodeInfo in target or _ReachedInfo in target
    ])

def files_for(code, arch):
    """Chooses what enters the link for one arch: from each library, the newest code that suits it.

    Args:
      code: A DeviceCodeInfo.
      arch: A real arch, or a virtual one for the PTX that the driver would link.

    Returns:
      A depset of File, and a list with the archs and the group of the libraries that should have something and do not.
    """
    kind, suits = ("sm_", cubin_suits) if arch.startswith("sm_") else ("compute_", ptx_suits)
    chosen, lacking = [], []
    for (archs, is_partial), group in code.groups.items():
        # As under plain nvcc, sm_90a can enter a link for sm_90, and a library can be left out of a real arch's link.
        may_differ = is_partial and kind == "sm_"
        suitable = [have for have in archs if have.startswith(kind) and (suits(have, arch) or may_differ and number_of(have) == number_of(arch))]
        if suitable:
            chosen.append(group.files[sorted(suitable, key = sort_key)[-1]])
        elif not may_differ:
            lacking.append((archs, group))
    return depset(transitive = chosen), lacking

_EDGES = ["deps", "implementation_deps"]

def _device_code_aspect_impl(target, ctx):
    owners = header_owners(target, ctx)
    if DeviceCodeInfo in target:
        return owners
    edges = [getattr(ctx.rule.attr, name, None) for name in _EDGES]
    code = beneath([dep for edge in edges if type(edge) == "list" for dep in edge if type(dep) == "Target"])
    is_foreign = hasattr(ctx.rule.attr, "_default_cuda_archs") or hasattr(ctx.rule.attr, "_includes_probe")
    if ctx.rule.kind in ("cuda_library", "cuda_objects") and is_foreign and ctx.rule.files.srcs:
        code = merge([code, device_code(has_foreign = True)])
    return owners + ([] if code == NO_DEVICE_CODE else [_ReachedInfo(code = code)])

device_code_aspect = aspect(
    doc = "Finds the device code that a program reaches through cc_library and the like.",
    implementation = _device_code_aspect_impl,
    attr_aspects = _EDGES,
)
