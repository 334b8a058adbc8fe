"""The tags of the module extension. All but `library` are rules_cuda's."""

visibility("//cuda/...")

_DIGEST = {
    "integrity": attr.string(doc = "The file's digest, in the Subresource Integrity format."),
    "sha256": attr.string(doc = "The file's SHA-256 digest."),
}

_toolkit = tag_class(
    doc = "Says where the toolkit is. Without `redist_json` or a mapping for `nvcc`, it is installed on the machine that runs Bazel.",
    attrs = {
        "components_mapping": attr.string_dict(doc = "From a component to the `cuda.component` that provides it, such as `{\"cudnn\": \"@cuda_cudnn\"}`."),
        "name": attr.string(doc = "The repository's name. `@cuda` exists whatever this is.", default = "cuda"),
        "nvcc_version": attr.string(doc = "The version of the mapping's nvcc, for a machine that cannot run it. By default `version`."),
        "toolkit_path": attr.string(doc = "The toolkit's directory. By default `CUDA_PATH`, then that of the nvcc on PATH, then /usr/local/cuda."),
        "version": attr.string(doc = "The version of the toolkit that the mapping makes up."),
    },
)

_redist_json = tag_class(
    doc = "Downloads a toolkit by NVIDIA's manifest. With several, `--@rules_fatbin//cuda:version` chooses, and the default is the newest.",
    attrs = _DIGEST | {
        "components": attr.string_list(doc = "The components that may be used. By default all; only those that a build needs are fetched."),
        "name": attr.string(doc = "Has no effect."),
        "platforms": attr.string_list(doc = "The platforms that may be used. By default `linux-x86_64`, `linux-sbsa` and `linux-aarch64`."),
        "urls": attr.string_list(doc = "Mirrors of the manifest, each with the archives beside it. They are tried in order, before NVIDIA's site."),
        "version": attr.string(doc = "The release, such as `13.0.2`. Without it NVIDIA's site is not tried, and a URL must end in `redistrib_VERSION.json`."),
    },
)

_component = tag_class(
    doc = "Downloads one archive, for `components_mapping`. It is used on every platform.",
    attrs = _DIGEST | {
        "component_name": attr.string(doc = "The component that it is, such as `cudart`."),
        "descriptive_name": attr.string(doc = "Has no effect."),
        "name": attr.string(doc = "The repository's name.", mandatory = True),
        "strip_prefix": attr.string(doc = "The directory in the archive that has `include` and `lib`, or `bin`."),
        "url": attr.string(doc = "Where the archive is."),
        "urls": attr.string_list(doc = "More places, which are tried in order."),
        "version": attr.string(doc = "The component's version."),
    },
)

_library = tag_class(
    doc = """Downloads a library that NVIDIA ships apart from the toolkit, in the build that suits the platform and the toolkit.
See [NVIDIA's other libraries](toolkits.md#nvidias-other-libraries).""",
    attrs = _DIGEST | {
        "cuda": attr.string(doc = "The CUDA version that this is for, such as `13` or `12.8`. With a manifest, leave it out unless each toolkit needs another `version`."),
        "name": attr.string(doc = "`cuda_compat`, `cudnn`, `cudss`, `cusparselt`, `cutensor`, `nccl`, `nvshmem` or `tensorrt`. That is also its target in `@cuda`.", mandatory = True),
        "platform": attr.string(doc = "If set, `urls` are those of one archive for this platform, such as `linux-x86_64`, and not of a manifest."),
        "strip_prefix": attr.string(doc = "With `platform`, the directory in the archive that has `include` and `lib`."),
        "urls": attr.string_list(doc = "Mirrors of the manifest, which are tried before NVIDIA's site; or with `platform`, of the archive."),
        "version": attr.string(doc = "The version in the name of the manifest, such as `9.13.0`, or for NCCL `2.30.7-cuda12.9`."),
    },
)

_local_toolchain = tag_class(
    doc = "The name that `toolkit` had in rules_cuda 0.2, which some modules in the registry still use.",
    attrs = {
        "name": attr.string(doc = "The repository's name.", default = "local_cuda"),
        "toolkit_path": attr.string(doc = "As for `toolkit`."),
    },
)

TAG_CLASSES = {"component": _component, "library": _library, "local_toolchain": _local_toolchain, "redist_json": _redist_json, "toolkit": _toolkit}
