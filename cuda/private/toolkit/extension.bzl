"""The module extension.

It only declares repositories, and each is fetched when a CUDA target first needs it. It reads no file and
no network, so it adds nothing to a lockfile. It does not fail: a mistake in a tag fails the targets of `@cuda`.
"""

load(":clang.bzl", "installed_clang")
load(":components.bzl", "COMPONENTS", "FORMER_HOMES", "PLATFORMS", "TARGETS")
load(":digests.bzl", "MANIFEST_DIGESTS")
load(":download.bzl", "archive_component", "manifest", "manifest_component")
load(":gpus.bzl", "host_gpus")
load(":hub.bzl", "hub")
load(":hub_targets.bzl", "INSTALLED")
load(":installed.bzl", "host_platform", "installed_toolkit")
load(":local_config_cuda.bzl", "local_config_cuda")
load(":products.bzl", "declare_sources", "product_archive")
load(":releases.bzl", "version_key")
load(":tags.bzl", "TAG_CLASSES")

visibility("//cuda/...")

_NVIDIA = "https://developer.download.nvidia.com/compute/cuda/redist/redistrib_{}.json"

def _repository(*parts):
    return "_".join(("cuda",) + parts).replace("-", "_").replace(".", "_")

def _unknown(what, values, known):
    return ["{} names \"{}\", which is not one of {}.".format(what, value, ", ".join(known)) for value in values if value not in known]

def _manifest_source(module_ctx, tag):
    source = {name: module_ctx.getenv("CUDA_REDIST_{}_OVERRIDE".format(name.upper())) or getattr(tag, name) for name in ["integrity", "sha256", "version"]}
    if not (tag.urls or source["sha256"] or source["integrity"]):
        # Not for a mirror, which may serve a manifest of its own making.
        source["sha256"] = MANIFEST_DIGESTS.get(source["version"], "")
    if source["version"]:
        return source | {"urls": tag.urls + [_NVIDIA.format(source["version"])]}
    named = [url.rpartition("/redistrib_")[2].removesuffix(".json") for url in tag.urls]
    return source | {"urls": tag.urls, "version": ([version for version in named if version_key(version)] or [""])[0]}

def _declare_manifests(module_ctx, tags, problems):
    """Returns a dict from version to platform to component to repository."""
    toolkits, sources = {}, {}
    for tag in tags:
        source = _manifest_source(module_ctx, tag)
        version = source["version"]
        problems += _unknown("cuda.redist_json's platforms", [each for each in tag.platforms if not each.startswith("windows-")], PLATFORMS)
        problems += _unknown("cuda.redist_json's components", tag.components, COMPONENTS)
        if not version_key(version):
            problems.append("cuda.redist_json's version is \"{}\". Give it one such as \"13.0.2\".".format(version))
            continue
        if version not in sources:
            manifest(name = _repository(version, "manifest"), known_sha256 = MANIFEST_DIGESTS.get(version, ""), **source)
        if sources.setdefault(version, source) != source:
            problems.append("two cuda.redist_json tags give CUDA {} different urls or digests. Keep one.".format(version))
        listed = [name for name, component in COMPONENTS.items() if component.keys and (name not in FORMER_HOMES or version_key(version) >= [13])]
        toolkit = toolkits.setdefault(version, {})
        for platform in [platform for platform in PLATFORMS if platform in (tag.platforms or PLATFORMS)]:
            repositories = toolkit.setdefault(platform, {})
            for component in [name for name in listed if name in (tag.components or listed) and name not in repositories]:
                repositories[component] = _repository(version, component, platform)
                manifest_component(
                    name = repositories[component],
                    component = component,
                    manifest = "@{}//:redistrib.json".format(_repository(version, "manifest")),
                    manifest_urls = source["urls"],
                    platform = platform,
                    version = version,
                )
    return toolkits

def _declare_components(tags, toolkit, problems):
    """Returns the toolkit's mapping, from component to repository."""
    declared = {}
    for tag in tags:
        urls = ([tag.url] if tag.url else []) + tag.urls
        problems += _unknown("cuda.component's component_name", [tag.component_name] if tag.component_name else [], COMPONENTS)
        if not urls:
            problems.append("the cuda.component \"{}\" has no url. Give it one.".format(tag.name))
        if tag.name in declared or tag.name in ("cuda", "cuda_clang", "cuda_host", toolkit.name):
            problems.append("the name of the cuda.component \"{}\" is taken. Give it another.".format(tag.name))
            continue
        declared[tag.name] = None
        version = tag.version or toolkit.nvcc_version or toolkit.version
        archive = dict(integrity = tag.integrity, sha256 = tag.sha256, strip_prefix = tag.strip_prefix, urls = urls)
        archive_component(name = tag.name, component = tag.component_name, tag_name = tag.name, version = version, **archive)
    mapping = {component: label.lstrip("@").partition("//")[0] for component, label in toolkit.components_mapping.items()}
    problems += _unknown("cuda.toolkit's components_mapping", mapping, COMPONENTS)
    problems += ["cuda.toolkit's components_mapping names @{}. Declare it with cuda.component.".format(name) for name in mapping.values() if name not in declared]
    return mapping

def _declare_installed(path):
    for platform in PLATFORMS:
        installed_toolkit(name = _repository(INSTALLED, platform), platform = platform, toolkit_path = path)
    return {platform: {component: _repository(INSTALLED, platform) for component in COMPONENTS} for platform in PLATFORMS}

def _declare_libraries(module_ctx, toolkits, mapping, problems):
    """Adds a repository for each library to every toolkit and platform. The first module that names a library decides."""
    by_name = {}
    for module in module_ctx.modules:
        own = {tag.name: [each for each in module.tags.library if each.name == tag.name] for tag in module.tags.library}
        by_name = own | by_name
        problems += ["\"{}\" is both a cuda.library and in components_mapping. Keep one.".format(name) for name in own if TARGETS.get(name) in mapping and module.is_root]
    installed = "@{}//:toolkit.json".format(_repository(INSTALLED, host_platform(module_ctx.os)))
    for name, tags in by_name.items():
        sources = declare_sources(tags, problems)
        component = TARGETS.get(name, name)
        for version, toolkit in toolkits.items():
            for platform, repositories in toolkit.items():
                repositories[component] = _repository(version, name, platform)
                chosen_by = {"installed": installed} if version == INSTALLED else {"toolkit_version": version}
                product_archive(name = repositories[component], platform = platform, **(sources | chosen_by))

def _toolkit_tag(name, toolkit_path):
    return struct(components_mapping = {}, name = name, nvcc_version = "", toolkit_path = toolkit_path, version = "")

def _tags_of(module):
    older = [_toolkit_tag(tag.name, tag.toolkit_path) for tag in module.tags.local_toolchain]
    return struct(component = module.tags.component, redist_json = module.tags.redist_json, toolkit = module.tags.toolkit + older)

def _toolchain_impl(module_ctx):
    # A build has one toolkit. The root module comes first, so its tags win.
    tagged = [tags for tags in [_tags_of(module) for module in module_ctx.modules] if tags.toolkit or tags.redist_json or tags.component]
    tags = tagged[0] if tagged else struct(component = [], redist_json = [], toolkit = [])
    toolkit = tags.toolkit[0] if tags.toolkit else _toolkit_tag("cuda", "")
    problems = [
        "two cuda.toolkit tags differ. A build has one toolkit; to switch between versions, use cuda.redist_json."
        for other in tags.toolkit
        if (other.toolkit_path, other.components_mapping) != (toolkit.toolkit_path, toolkit.components_mapping)
    ]
    mapping = _declare_components(tags.component, toolkit, problems)
    toolkits = _declare_manifests(module_ctx, tags.redist_json, problems)
    installed = not tags.redist_json and "nvcc" not in mapping
    if installed:
        toolkits = {INSTALLED: _declare_installed(toolkit.toolkit_path)}
    elif not tags.redist_json:
        toolkits = {toolkit.version: {platform: {} for platform in PLATFORMS}}
        if not version_key(toolkit.version):
            problems.append("cuda.toolkit maps nvcc, and its version is \"{}\". Give it one such as \"13.0\".".format(toolkit.version))
    _declare_libraries(module_ctx, toolkits, mapping, problems)
    items = [[version, {platform: each | mapping for platform, each in toolkits[version].items()}] for version in sorted(toolkits, key = version_key)]

    hubs = depset(["cuda"] + [tag.name for each in tagged for tag in each.toolkit]).to_list()
    for name in hubs:
        hub(
            name = name,
            installed = _repository(INSTALLED, host_platform(module_ctx.os)) if installed else "",
            problem = "In MODULE.bazel, " + problems[0] if problems else "",
            toolkits = json.encode(items),
        )
    if "local_config_cuda" not in hubs + [tag.name for tag in tags.component]:
        local_config_cuda(name = "local_config_cuda")
    installed_clang(name = "cuda_clang", search_path = installed)
    host_gpus(name = "cuda_host")
    return module_ctx.extension_metadata(reproducible = True)

toolchain = module_extension(
    doc = "Makes `@cuda`, which has the toolkit's libraries and serves the toolchains.",
    implementation = _toolchain_impl,
    tag_classes = TAG_CLASSES,
)
