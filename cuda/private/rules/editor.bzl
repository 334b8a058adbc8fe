"""What //tools/compdb needs to know about a target. It only refers to values that the target's actions hold anyway."""

EditorInfo = provider(
    "How a target's CUDA sources are parsed.",
    fields = {
        "context": "CcCompilationContext: what its sources see",
        "inputs": "list of File: what its options name",
        "local_defines": "list of str",
        "options": "what `device_options` returned",
        "toolchain": "the CUDA toolchain",
        "toolchain_flags": "list of str: the C++ toolchain's flags",
    },
)

def editor_info(compilation):
    """Returns the EditorInfo for a compilation."""
    return EditorInfo(
        context = compilation.context,
        inputs = compilation.inputs,
        local_defines = compilation.local_defines,
        options = compilation.options,
        toolchain = compilation.toolchain,
        toolchain_flags = compilation.host.flags,
    )
