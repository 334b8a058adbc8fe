"""Downloads manifests and components.

A failed download fails its repository, so that the next build tries again. What a manifest lacks is an
unavailable target, since trying again would not help.
"""

load(":components.bzl", "COMPONENTS", "EXEC_TARGETS", "TARGETS")
load(":probe.bzl", "probe")
load(":releases.bzl", "best_variant", "note_if_newer", "release_facts")
load(":targets.bzl", "toolkit_build_file")
load(":unavailable.bzl", "unavailable_build_file")

visibility("//cuda/...")

_MANIFEST = "redistrib.json"

# The driver's own archive lacks the links by which its libraries look for each other.
_DRIVER_SONAMES = {"libcuda": "1", "libnvidia-nvvm": "4", "libnvidia-ptxjitcompiler": "1"}

def _failure(what, urls, digest, more):
    cause = "none could be read"
    if digest:
        cause += ", or the file does not have the digest " + digest
    elif any([url.startswith("http://") for url in urls]):
        cause += ". Bazel does not try an http:// address unless you give a sha256"
    return "Cannot download {} from {}: {}. Bazel's warnings above say which. {}".format(what, ", ".join(urls), cause, more)

def reproducible(rctx, download):
    """Returns what lets Bazel 8.3 or later share the repository among output bases, if a digest pins the download."""
    is_pinned = download.get("sha256") or download.get("integrity")
    return rctx.repo_metadata(reproducible = True) if is_pinned and hasattr(rctx, "repo_metadata") else None

def link_within(rctx, target, link):
    """Makes a relative link. Those of `rctx.symlink` are absolute, and would break when Bazel moves the repository to its cache."""
    result = rctx.execute(["ln", "-s", target, link])
    if result.return_code:
        fail("Cannot make the link {}: {}".format(link, result.stderr))

def _manifest_impl(rctx):
    attr = rctx.attr
    what = "the manifest of {} {}".format(attr.product, attr.version)
    result = rctx.download(attr.urls, _MANIFEST, sha256 = attr.sha256, integrity = attr.integrity, allow_fail = True)
    if not result.success:
        advice = "Check {}: its version must be one that NVIDIA has released, with three numbers, such as {}.".format(attr.tag, attr.example)
        fail(_failure(what, attr.urls, attr.sha256 or attr.integrity, advice))
    if type(json.decode(rctx.read(_MANIFEST), default = None)) != "dict":
        fail("What {} gives as {} is not a JSON object. Check the urls of {}.".format(", ".join(attr.urls), what, attr.tag))
    if not attr.sha256 and not attr.integrity and result.sha256 != attr.known_sha256:
        # buildifier: disable=print
        print("warning: nothing pins {}, so its files could change unnoticed. Add sha256 = \"{}\" to its {}.".format(what, result.sha256, attr.tag))
    rctx.file("BUILD.bazel", "exports_files([{}])\n".format(repr(_MANIFEST)))
    return reproducible(rctx, {"integrity": attr.integrity, "sha256": attr.sha256})

manifest = repository_rule(
    doc = "One of NVIDIA's redistrib_X.Y.Z.json files.",
    implementation = _manifest_impl,
    attrs = {name: attr.string() for name in ["integrity", "sha256", "version"]} | {
        "example": attr.string(default = "13.0.2"),
        "known_sha256": attr.string(doc = "The digest of NVIDIA's file. A mirror that serves that needs no warning."),
        "product": attr.string(default = "CUDA"),
        "tag": attr.string(default = "cuda.redist_json"),
        "urls": attr.string_list(),
    },
)

def arrange_driver(rctx):
    """Makes compat/ look the same whichever archive the driver came in.

    Args:
      rctx: The repository rule's context.
    """
    if rctx.path("compat").exists or not rctx.path("lib").exists:
        return
    rctx.file("compat/.keep")
    for entry in rctx.path("lib").readdir():
        stem, _, version = entry.basename.partition(".so.")
        link = "compat/{}.so.{}".format(stem, _DRIVER_SONAMES.get(stem, version))
        if version and not rctx.path(link).exists:
            link_within(rctx, "../lib/" + entry.basename, link)

def extract(rctx, *, what, advice, urls, strip_prefix, sha256, integrity = ""):
    """Unpacks an archive into the repository, and returns what went wrong or None."""
    if not rctx.download_and_extract(urls, stripPrefix = strip_prefix, sha256 = sha256, integrity = integrity, allow_fail = True).success:
        return _failure(what, urls, sha256 or integrity, advice)
    return None

def listed_archive(archive, manifest_urls):
    """Reads an archive's entry in a manifest.

    Args:
      archive: The entry.
      manifest_urls: Where the manifest is.

    Returns:
      The arguments of `extract`, or None if the entry is not that of an archive.
    """
    if type(archive) != "dict" or not archive.get("relative_path") or not archive.get("sha256"):
        return None
    path = archive["relative_path"]
    return dict(
        advice = "Check that the manifest and its archives are NVIDIA's, unchanged.",
        sha256 = archive["sha256"],
        strip_prefix = path.rpartition("/")[2].rpartition("-archive")[0] + "-archive",
        urls = [url.rpartition("/")[0] + "/" + path for url in manifest_urls],
    )

def write_unavailable(rctx, message):
    """Makes every target of the repository fail with a message."""
    rctx.file("BUILD.bazel", unavailable_build_file(list(TARGETS | EXEC_TARGETS), message))

def _unpack(rctx, *, version, **archive):
    failure = extract(rctx, **archive)
    if failure and rctx.attr.component == "nvdisasm":
        # Every build asks for this one, in case the output group `sass` is wanted, and a mirror need not have it.
        # buildifier: disable=canonical-repository
        write_unavailable(rctx, "{} To try again, run `bazel fetch --force --repo=@@{}`.".format(failure, rctx.name))
        return None
    if failure:
        fail(failure)
    if rctx.attr.component == "compat":
        arrange_driver(rctx)
    facts = None
    if rctx.path("bin/nvcc").exists:
        probed, problem = probe(rctx, rctx.path("bin/nvcc"), rctx.path("bin/ptxas"))
        facts = probed or release_facts(version)
        if not facts:
            fail("Cannot tell what {} supports: {} Give its cuda.component a version, of 12.0 or later.".format(archive["what"], problem))
        note_if_newer(facts["version"], probed = bool(probed))
    rctx.file("BUILD.bazel", toolkit_build_file({"advice": archive["advice"], "what": archive["what"]}, facts))
    return reproducible(rctx, archive)

def _find_archive(rctx):
    """Returns the component's entry in the manifest and what `listed_archive` does, or what is wrong."""
    entries = json.decode(rctx.read(rctx.attr.manifest))
    keys = COMPONENTS[rctx.attr.component].keys
    found = [entries[key] for key in keys if type(entries.get(key)) == "dict"]
    if not found:
        return None, None, "has no {}. Choose a version that has it.".format(" or ".join(keys))
    entry = ([entry for entry in found if entry.get(rctx.attr.platform)] or [None])[0]
    if not entry:
        platforms = {key: None for each in found for key, value in each.items() if type(value) == "dict"}
        return None, None, ("has no {} for {}, only for {}. Choose another version or platform; on aarch64, " +
                            "--@rules_fatbin//cuda:aarch64 chooses between servers and Tegra.").format(rctx.attr.component, rctx.attr.platform, ", ".join(platforms))

    # The forward-compatibility driver is listed by CUDA version, as the separate libraries are.
    variants = entry[rctx.attr.platform]
    archive = listed_archive(variants.get(best_variant(variants, rctx.attr.version), variants), rctx.attr.manifest_urls) if type(variants) == "dict" else None
    if not archive:
        return None, None, "gives no relative_path and sha256 for {} on {}. Use NVIDIA's file unchanged.".format(rctx.attr.component, rctx.attr.platform)
    return entry, archive, None

def _manifest_component_impl(rctx):
    entry, archive, problem = _find_archive(rctx)
    if problem:
        if rctx.attr.component == "compat":
            problem += " From CUDA 13.4 it is in the driver's manifests: add cuda.library(name = \"cuda_compat\", version = DRIVER_VERSION)."
        write_unavailable(rctx, "The manifest of CUDA {} {}".format(rctx.attr.version, problem))
        return None
    what = "{} of CUDA {} for {}".format(rctx.attr.component, rctx.attr.version, rctx.attr.platform)
    return _unpack(rctx, what = what, version = entry.get("version", rctx.attr.version), **archive)

manifest_component = repository_rule(
    doc = "A component that a manifest lists.",
    implementation = _manifest_component_impl,
    attrs = {
        "component": attr.string(),
        "manifest": attr.label(),
        "manifest_urls": attr.string_list(),
        "platform": attr.string(),
        "version": attr.string(),
    },
)

def _archive_component_impl(rctx):
    return _unpack(
        rctx,
        what = "the cuda.component \"{}\"".format(rctx.attr.tag_name),
        advice = "Check its urls, digest and strip_prefix.",
        urls = rctx.attr.urls,
        version = rctx.attr.version,
        strip_prefix = rctx.attr.strip_prefix,
        sha256 = rctx.attr.sha256,
        integrity = rctx.attr.integrity,
    )

archive_component = repository_rule(
    doc = "A component that is given by its URLs.",
    implementation = _archive_component_impl,
    attrs = {name: attr.string() for name in ["component", "integrity", "sha256", "strip_prefix", "tag_name", "version"]} | {"urls": attr.string_list()},
)
