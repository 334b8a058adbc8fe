"""The relocatable device code beneath a target, and the aspect that carries it through C++ rules.

Everything is a depset, or a dict with a key for each distinct arch list, so that a library can offer a
link of its whole closure without flattening it.
"""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("//cuda/private/archs:linking.bzl", "lacks", "linked_from")
load("//cuda/private/compile:header_owners.bzl", "HeaderOwnersInfo", "header_owners")

visibility("//cuda/...")

_DEPSETS = {
    "covers": "depset of str: the labels of the targets whose device code waits for a link",
    "hidden_debug_info": "depset of CcInfo: under --fission, the implementation_deps whose .dwo files a program must collect",
    "link_inputs": "depset of File: prebuilt code, and what device_linkopts name",
    "linkopts": "depset of tuples of str: each target's device_linkopts",
    "offers": "depset of File: the archives of the links that libraries offer to plain C++ rules",
    "prebuilt": "depset of structs of `file` and `facts`",
    "pulls": "depset of str: for each library that offers a link and has no code to call it, a symbol that makes the host linker take one",
    "registered": "depset of File: what each source's host side registers",
    "registered_in_part": "depset of File: the same, for the libraries that have `supported_archs`",
    "sealed": "depset of str: the labels of the targets that a cuda_device_link has linked",
    "topmost": "depset of str: the labels of the nearest libraries that offer a link",
    "units": "depset of str: a label, a tab and a source, for each source",
}

_FIELDS = _DEPSETS | {
    "groups": """dict from a pair of tuples, the archs and the `supported_archs` that chose them, to the libraries that were built so:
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

def library_group(label, files_by_arch, supported_archs):
    """Returns `groups` for one library, given its label as a string and a dict from arch to list of File."""
    files = {arch: depset(files) for arch, files in files_by_arch.items()}
    return {(tuple(sorted(files)), tuple(supported_archs)): struct(files = files, first_label = label, labels = depset([label]))}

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

def beneath_offer(code, label, archive):
    """Returns a DeviceCodeInfo once a library has offered a link of it."""
    return DeviceCodeInfo(**(structs.to_dict(code) | {"offers": depset([archive], transitive = [code.offers]), "topmost": depset([label])}))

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

def held_by(shared_libraries):
    """Returns a DeviceCodeInfo that keeps the code of some cc_shared_library targets out of a link, since they have linked it."""
    code = beneath(shared_libraries)
    return device_code(sealed = depset(transitive = [code.covers, code.sealed]).to_list()) if code.covers or code.sealed else NO_DEVICE_CODE

def files_for(code, arch):
    """Returns the depset of File that enters the link for a real arch, or that the driver would link for a virtual one."""
    chosen = [(group, linked_from(has, supported, arch)) for (has, supported), group in code.groups.items()]
    return depset(transitive = [group.files[have] for group, have in chosen if have])

def shortfalls(code, archs):
    """Returns, for the libraries that keep a program from being linked for `archs`, pairs of their group and the rest of a sentence."""
    found = [(group, lacks(has, supported, archs)) for (has, supported), group in code.groups.items()]
    return [(group, problem) for group, problem in found if problem]

_EDGES = ["deps", "implementation_deps"]

def _targets(ctx, names):
    edges = [getattr(ctx.rule.attr, name, None) for name in names]
    return [dep for edge in edges if type(edge) == "list" for dep in edge if type(dep) == "Target"]

def _device_code_aspect_impl(target, ctx):
    owners = header_owners(target, ctx)
    if DeviceCodeInfo in target:
        return owners
    code = merge([beneath(_targets(ctx, _EDGES)), held_by(_targets(ctx, ["dynamic_deps"]))])
    is_foreign = hasattr(ctx.rule.attr, "_default_cuda_archs") or hasattr(ctx.rule.attr, "_includes_probe")
    if ctx.rule.kind in ("cuda_library", "cuda_objects") and is_foreign and ctx.rule.files.srcs:
        code = merge([code, device_code(has_foreign = True)])
    return owners + ([] if code == NO_DEVICE_CODE else [_ReachedInfo(code = code)])

device_code_aspect = aspect(
    doc = "Finds the device code that a program reaches through cc_library and the like.",
    implementation = _device_code_aspect_impl,
    attr_aspects = _EDGES + ["dynamic_deps"],
)
