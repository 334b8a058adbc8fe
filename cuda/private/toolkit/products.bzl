"""cuda.library: the libraries that NVIDIA ships apart from the toolkit, each in a build for every platform and CUDA version."""

load(":components.bzl", "PLATFORMS")
load(":download.bzl", "arrange_driver", "extract", "link_within", "listed_archive", "manifest", "reproducible", "write_unavailable")
load(":releases.bzl", "best_variant", "version_key")
load(":targets.bzl", "toolkit_build_file")

visibility("//cuda/...")

def _product(directory, keys):
    """`directory` has its manifests at NVIDIA's site, unless it is None. `keys` are its names in a manifest."""
    return struct(directory = directory, keys = keys)

PRODUCTS = {
    "cuda_compat": _product("nvidia-driver", ["nvidia_driver", "cuda_compat"]),
    "cudnn": _product("cudnn", ["cudnn"]),
    "cudss": _product("cudss", ["libcudss"]),
    "cusparselt": _product("cusparselt", ["libcusparse_lt"]),
    "cutensor": _product("cutensor", ["libcutensor"]),
    "nccl": _product("nccl", ["libnccl", "nccl"]),
    "nvshmem": _product("nvshmem", ["libnvshmem"]),
    "tensorrt": _product(None, ["tensorrt"]),
}

_NVIDIA = "https://developer.download.nvidia.com/compute/{}/redist/redistrib_{}.json"

# A manifest that does not sort its archives by CUDA version is from before CUDA 13 if it is older than this.
_CUDA_13_RELEASED = "2025-08"

def _mistake(tag):
    if tag.name not in PRODUCTS:
        return "cuda.library names \"{}\", which is not one of {}. Declare another archive with cuda.component.".format(tag.name, ", ".join(PRODUCTS))
    what = "the cuda.library \"{}\"".format(tag.name)
    if tag.cuda and not version_key(tag.cuda + ".0"):
        return "{} has cuda = \"{}\". Give it a version such as \"13\" or \"12.8\".".format(what, tag.cuda)
    if tag.platform and tag.platform not in PLATFORMS:
        return "{} has platform = \"{}\", which is not one of {}.".format(what, tag.platform, ", ".join(PLATFORMS))
    if tag.platform:
        return None if tag.cuda and tag.urls else "{} has a platform, so it is one archive. Give it cuda and urls too.".format(what)
    if tag.strip_prefix or not PRODUCTS[tag.name].directory and not tag.urls:
        why = "has a strip_prefix, which only an archive needs" if tag.strip_prefix else "has no manifest at NVIDIA's site"
        return "{} {}. Declare each archive with a cuda.library that has platform, cuda, urls and sha256.".format(what, why)
    if tag.name == "nccl" and not tag.urls and "-cuda" not in tag.version:
        return "{} has version = \"{}\". NCCL has a manifest for each CUDA version, so write it as in \"2.30.7-cuda12.9\".".format(what, tag.version)
    return None if version_key(tag.version) else "{} has version = \"{}\". Give it one such as \"9.13.0\".".format(what, tag.version)

def declare_sources(tags, problems):
    """Declares the manifests of one library.

    Args:
      tags: Its `cuda.library` tags.
      problems: A list, to which mistakes are added.

    Returns:
      The arguments of `product_archive` that are the same for every toolkit and platform.
    """
    sources, manifests = {}, []
    for tag in tags:
        source = {name: getattr(tag, name) for name in ["cuda", "integrity", "platform", "sha256", "strip_prefix", "urls", "version"]}
        source["cuda"] = tag.cuda or tag.version.partition("-cuda")[2].partition(".")[0]
        key = (tag.platform, source["cuda"])
        mistake = _mistake(tag)
        if not mistake and key in sources:
            mistake = "two cuda.library tags give \"{}\" for the same platform and CUDA version. Keep one, or give each its own cuda.".format(tag.name)
        if mistake:
            problems.append(mistake)
            continue
        sources[key] = source
        if not tag.platform:
            directory = PRODUCTS[tag.name].directory
            source["urls"] = tag.urls + ([_NVIDIA.format(directory, tag.version)] if directory else [])
            source["manifest"] = len(manifests)
            repository = "cuda_{}_manifest{}".format(tag.name, source["cuda"].replace(".", "_"))
            pins = {name: source[name] for name in ["integrity", "sha256", "urls", "version"]}
            manifest(name = repository, example = "9.13.0", product = tag.name, tag = "cuda.library", **pins)
            manifests.append("@{}//:redistrib.json".format(repository))
    return dict(manifests = manifests, product = tags[0].name, sources = json.encode(sources.values()))

def _only_archive_variant(archive, release_date, version):
    """Names the variant of a platform's only archive. Where nothing says otherwise it is for every CUDA version."""
    named = archive["relative_path"].rpartition("-archive")[0].partition("_cuda")[2]
    if named:
        return "cuda" + named.partition(".")[0]
    major = version_key(version)[0]
    return "cuda{}".format(12 if major > 12 and release_date and release_date < _CUDA_13_RELEASED else major)

def _listed(rctx, source, version):
    """Returns a dict from a platform and a variant to the arguments of `extract`."""
    entries = json.decode(rctx.read(rctx.attr.manifests[source["manifest"]]))
    archives = {}
    for entry in [entries[key] for key in PRODUCTS[rctx.attr.product].keys if type(entries.get(key)) == "dict"]:
        for platform, variants in [item for item in entry.items() if type(item[1]) == "dict"]:
            if "relative_path" in variants:
                variants = {_only_archive_variant(variants, entries.get("release_date"), version): variants}
            archives |= {(platform, variant): listed_archive(archive, source["urls"]) for variant, archive in variants.items()}
    return {key: archive for key, archive in archives.items() if archive}

def _archives(rctx, version):
    """Returns what `_listed` does, for all the tags. A single archive goes before a manifest's."""
    sources = json.decode(rctx.attr.sources)
    manifests = {"cuda" + source["cuda"]: source for source in sources if "manifest" in source}
    chosen = manifests.get(best_variant(manifests, version) or "cuda")
    archives = _listed(rctx, chosen, version) if chosen else {("any platform", variant): None for variant in manifests}
    for source in [source for source in sources if source["platform"]]:
        archive = {name: source[name] for name in ["integrity", "sha256", "strip_prefix", "urls"]}
        archives[source["platform"], "cuda" + source["cuda"]] = archive | {"advice": "Check the urls, digest and strip_prefix of its cuda.library."}
    return archives

def _choose_directory(rctx, major):
    """cuTENSOR up to 2.2 has lib/11, lib/12 and so on in one archive. Returns the versions that it has, if none suits."""
    lib = rctx.path("lib")
    versions = [entry.basename for entry in lib.readdir() if entry.basename.replace(".", "").isdigit()] if lib.exists else []
    if major not in versions:
        return versions
    for entry in lib.get_child(major).readdir():
        link_within(rctx, major + "/" + entry.basename, "lib/" + entry.basename)
    return []

def _product_archive_impl(rctx):
    attr = rctx.attr
    toolkit = json.decode(rctx.read(attr.installed)) if attr.installed else {"version": attr.toolkit_version}
    version = toolkit["version"]
    if not version:
        write_unavailable(rctx, "{} is chosen by the toolkit's version, and no usable toolkit was found: {}".format(attr.product, toolkit["problem"]))
        return None
    major = version.partition(".")[0]
    what = "{} for CUDA {} on {}".format(attr.product, ".".join(version.split(".")[:2]), attr.platform)
    lacking = "There is no " + what + ". Its cuda.library has {}. Choose another version of it, or another toolkit or platform."
    archives = _archives(rctx, version)
    variant = best_variant([variant for platform, variant in archives if platform == attr.platform], version)
    if not variant:
        write_unavailable(rctx, lacking.format(", ".join(["{1} on {0}".format(*key) for key in sorted(archives)]) or "a manifest that does not list it"))
        return None
    archive = archives[attr.platform, variant]
    failure = extract(rctx, what = what, **archive)
    if failure:
        fail(failure)
    if attr.product == "cuda_compat":
        arrange_driver(rctx)
    others = _choose_directory(rctx, major)
    if others:
        write_unavailable(rctx, lacking.format("libraries for CUDA " + ", ".join(sorted(others))))
    else:
        rctx.file("BUILD.bazel", toolkit_build_file({"advice": archive["advice"], "what": what}, None))
    return reproducible(rctx, archive)

product_archive = repository_rule(
    doc = "The build of a library that suits one toolkit and one platform.",
    implementation = _product_archive_impl,
    attrs = {
        "installed": attr.label(doc = "The toolkit.json of the installed toolkit, if that is the toolkit."),
        "manifests": attr.label_list(),
        "platform": attr.string(),
        "product": attr.string(),
        "sources": attr.string(doc = "The attributes of each tag, as JSON."),
        "toolkit_version": attr.string(),
    },
)
