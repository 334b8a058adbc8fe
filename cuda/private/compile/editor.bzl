"""What //tools/compdb needs to know about a target. It only refers to values that the target's actions hold anyway."""

visibility("//cuda/...")

EditorInfo = provider(
    "How a target's CUDA sources are parsed.",
    fields = {
        "context": "CcCompilationContext: what its sources see",
        "inputs": "list of File: what its options name",
        "local_defines": "list of str",
        "options": "dict from the name of a list of options to its words",
        "toolchain": "the CUDA toolchain",
        "virtual_archs": "list of str",
    },
)

def editor_info(compilation):
    """Returns the EditorInfo for a compilation."""
    return EditorInfo(
        context = compilation.context,
        inputs = compilation.spec.inputs,
        local_defines = compilation.local_defines,
        options = compilation.options.lists,
        toolchain = compilation.toolchain,
        virtual_archs = [front.virtual for front in compilation.options.front_ends],
    )
