"""The module extension. It only declares repositories; each is fetched when a CUDA target first needs it."""

load(":clang.bzl", "installed_clang")
load(":gpus.bzl", "host_gpus")
load(":installed.bzl", "installed_toolkit")

_toolkit = tag_class(
    doc = "Uses a toolkit that is installed on the machine that runs Bazel.",
    attrs = {
        "name": attr.string(doc = "The repository's name. `@cuda` exists whatever this is.", default = "cuda"),
        "toolkit_path": attr.string(doc = "The toolkit's directory. By default `CUDA_PATH`, then that of the nvcc on PATH, then /usr/local/cuda."),
    },
)

def _toolchain_impl(module_ctx):
    # The root module comes first, so its tags win.
    tags = [tag for module in module_ctx.modules for tag in module.tags.toolkit]
    path = tags[0].toolkit_path if tags else ""
    for name in depset(["cuda"] + [tag.name for tag in tags]).to_list():
        installed_toolkit(name = name, toolkit_path = path)
    installed_clang(name = "cuda_clang")
    host_gpus(name = "cuda_host")
    return module_ctx.extension_metadata(reproducible = True)

toolchain = module_extension(
    doc = "Makes `@cuda`, which has the toolkit's libraries and serves the toolchains.",
    implementation = _toolchain_impl,
    tag_classes = {"toolkit": _toolkit},
)
