"""Downloads manifests and components.

A failed download fails its repository, so that the next build tries again. What a manifest lacks is an
unavailable target, since trying again would not help.
"""

load(":components.bzl", "COMPONENTS", "EXEC_TARGETS", "TARGETS")
load(":probe.bzl", "probe")
load(":releases.bzl", "release_facts")
load(":targets.bzl", "toolkit_build_file")
load(":unavailable.bzl", "unavailable_build_file")

visibility("//cuda/...")

_MANIFEST = "redistrib.json"

def _failure(what, urls, digest, more):
    cause = "none could be read"
    if digest:
        cause += ", or the file does not have the digest " + digest
    return "Cannot download {} from {}: {}. Bazel's warnings above say which. {}".format(what, ", ".join(urls), cause, more)

def _manifest_impl(rctx):
    what = "the manifest of CUDA " + rctx.attr.version
    if not rctx.download(rctx.attr.urls, _MANIFEST, sha256 = rctx.attr.sha256, integrity = rctx.attr.integrity, allow_fail = True).success:
        fail(_failure(what, rctx.attr.urls, rctx.attr.sha256 or rctx.attr.integrity, "Check cuda.redist_json: its version must be one " +
                                                                                     "that NVIDIA has released, with three numbers, such as 13.0.2."))
    if type(json.decode(rctx.read(_MANIFEST), default = None)) != "dict":
        fail("What {} gives as {} is not a JSON object. Check the urls of cuda.redist_json.".format(", ".join(rctx.attr.urls), what))
    rctx.file("BUILD.bazel", "exports_files([{}])\n".format(repr(_MANIFEST)))

manifest = repository_rule(
    doc = "One of NVIDIA's redistrib_X.Y.Z.json files.",
    implementation = _manifest_impl,
    attrs = {"integrity": attr.string(), "sha256": attr.string(), "urls": attr.string_list(), "version": attr.string()},
)

def _unpack(rctx, *, what, advice, urls, version, strip_prefix, sha256, integrity = ""):
    if not rctx.download_and_extract(urls, stripPrefix = strip_prefix, sha256 = sha256, integrity = integrity, allow_fail = True).success:
        fail(_failure(what, urls, sha256 or integrity, advice))
    facts = None
    if rctx.path("bin/nvcc").exists:
        facts, problem = probe(rctx, rctx.path("bin/nvcc"), rctx.path("bin/ptxas"))
        facts = facts or release_facts(version)
        if not facts:
            fail("Cannot tell what {} supports: {} Give its cuda.component a version, of 12.0 or later.".format(what, problem))
    rctx.file("BUILD.bazel", toolkit_build_file({"advice": advice, "what": what}, facts))

def _find_archive(rctx):
    """Returns the component's entry in the manifest and its archive, or what is wrong."""
    entries = json.decode(rctx.read(rctx.attr.manifest))
    keys = COMPONENTS[rctx.attr.component].keys
    found = [entries[key] for key in keys if type(entries.get(key)) == "dict"]
    if not found:
        return None, None, "has no {}. Choose a version that has it.".format(" or ".join(keys))
    archive = found[0].get(rctx.attr.platform)
    if not archive:
        platforms = [key for key, value in found[0].items() if type(value) == "dict"]
        return None, None, ("has no {} for {}, only for {}. Choose another version or platform; on aarch64, " +
                            "--@rules_fatbin//cuda:aarch64 chooses between servers and Tegra.").format(rctx.attr.component, rctx.attr.platform, ", ".join(platforms))
    if type(archive) != "dict" or not archive.get("relative_path") or not archive.get("sha256"):
        return None, None, "gives no relative_path and sha256 for {} on {}. Use NVIDIA's file unchanged.".format(rctx.attr.component, rctx.attr.platform)
    return found[0], archive, None

def _manifest_component_impl(rctx):
    entry, archive, problem = _find_archive(rctx)
    if problem:
        rctx.file("BUILD.bazel", unavailable_build_file(list(TARGETS | EXEC_TARGETS), "The manifest of CUDA {} {}".format(rctx.attr.version, problem)))
        return
    path = archive["relative_path"]
    _unpack(
        rctx,
        what = "{} of CUDA {} for {}".format(rctx.attr.component, rctx.attr.version, rctx.attr.platform),
        advice = "Check that the manifest and its archives are NVIDIA's, unchanged.",
        urls = [url.rpartition("/")[0] + "/" + path for url in rctx.attr.manifest_urls],
        version = entry.get("version", rctx.attr.version),
        strip_prefix = path.rpartition("/")[2].rpartition("-archive")[0] + "-archive",
        sha256 = archive["sha256"],
    )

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
    _unpack(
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
    attrs = {name: attr.string() for name in ["integrity", "sha256", "strip_prefix", "tag_name", "version"]} | {"urls": attr.string_list()},
)
