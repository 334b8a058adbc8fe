"""What //tools/compdb needs to know about a target. It only refers to values that the target's actions hold anyway."""

load("//cuda/private/archs:names.bzl", "version_of")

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

def _own_archs(spec):
    """An editor must parse a source even if this build does not compile it."""
    return ["compute_" + version_of(spec.supported_archs[0].removesuffix("+"))]

def editor_info(compilation):
    """Returns the EditorInfo for a compilation."""
    return EditorInfo(
        context = compilation.context,
        inputs = compilation.spec.inputs,
        local_defines = compilation.local_defines,
        options = compilation.options.lists,
        toolchain = compilation.toolchain,
        virtual_archs = [front.virtual for front in compilation.options.front_ends] or _own_archs(compilation.spec),
    )
