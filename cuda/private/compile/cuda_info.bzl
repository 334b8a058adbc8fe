"""CudaInfo."""

visibility("//cuda/...")

CudaInfo = provider(
    doc = """The device code that a target compiles from its own sources. It has nothing of the target's dependencies.

`cuda_binary` and `cuda_test` compile in a target called `NAME.cuda`, which is in their `deps`. An aspect finds the provider there.""",
    fields = {
        "sources": """A list with a struct for each CUDA source. It has the `source` File; `ptx`, a dict from each virtual arch,
such as `"compute_80"`, to a File; `cubins`, a dict from each real arch, such as `"sm_80"`, to a File; and `fatbin`, the File that
holds them as a program does. With link-time optimisation a source has no cubins, and PTX only where it is embedded.
A `cuda_module` has a `fatbin` only if that is its kind, and otherwise `None`.""",
    },
)

def source_info(source, device, fatbin):
    """Returns an item of `CudaInfo.sources`, given what `compile_device` returned."""
    return struct(cubins = device.cubins, fatbin = fatbin, ptx = device.ptx, source = source)
