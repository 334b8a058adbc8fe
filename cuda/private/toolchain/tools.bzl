"""The programs of a toolkit."""

visibility("//cuda/...")

TOOL_NAMES = ["cicc", "cudafe", "fatbinary", "libdevice", "libnvvm", "nvcc", "nvlink", "ptxas"]

ToolsInfo = provider(
    doc = "The files of a toolkit that run, or are read, on the execution platform.",
    fields = {name: "File" for name in TOOL_NAMES} | {
        "archs": "list of str: the real archs that it supports, oldest first",
        "default_arch": "str: the oldest that it does not deprecate",
        "installed": "bool: whether the flag `version` cannot change it",
        "nvdisasm": "File, or None",
        "version": "str: such as 13.0.88",
    },
)

def _cuda_tools_impl(ctx):
    files = {name: getattr(ctx.file, name) for name in TOOL_NAMES}
    files["nvdisasm"] = ctx.files.nvdisasm[0] if ctx.files.nvdisasm else None
    return [ToolsInfo(archs = ctx.attr.archs, default_arch = ctx.attr.default_arch, installed = ctx.attr.installed, version = ctx.attr.version, **files)]

cuda_tools = rule(
    doc = "The programs of one toolkit. Each is a single file, so that an action takes only those that it runs. " +
          "`cudafe` is `cudafe++`, `libdevice` is `libdevice.10.bc` and `libnvvm` is `libnvvm.so`.",
    implementation = _cuda_tools_impl,
    attrs = {name: attr.label(doc = "That file of the toolkit.", allow_single_file = True, mandatory = True) for name in TOOL_NAMES} | {
        "archs": attr.string_list(doc = "The real archs that it supports, oldest first.", mandatory = True),
        "default_arch": attr.string(doc = "The arch of a build that names none.", mandatory = True),
        "installed": attr.bool(doc = "Whether to fail when `--@rules_fatbin//cuda:version` names another version."),
        "nvdisasm": attr.label(doc = "That program, if the toolkit has it. Only the output group `sass` needs it.", allow_files = True),
        "version": attr.string(doc = "Such as `13.0.88`.", mandatory = True),
    },
)
