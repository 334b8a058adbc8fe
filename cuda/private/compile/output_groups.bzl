"""The output groups that show device code. Only whoever asks for `sass`, `resources` or `time_trace` runs their actions."""

load("//cuda/private/actions:files.bzl", "source_name")
load("//cuda/private/actions:listings.bzl", "disassemble", "list_resources")

visibility("//cuda/...")

def device_output_groups(ctx, toolchain, sources, linked = []):
    """Declares the groups.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      sources: The `sources` of the target's CudaInfo.
      linked: The Files of the cubins that its device link writes.

    Returns:
      A dict from the name of a group to a list of File.
    """
    own = [file for source in sources for file in source.cubins.values()]
    return {
        "cubin": own + linked,
        "ptx": [file for source in sources for file in source.ptx.values()],
        # After a device link, only its result has the final figures.
        "resources": [list_resources(ctx, linked or own, is_linked = bool(linked))] if linked or own else [],
        "sass": [disassemble(ctx, toolchain, file) for file in own + linked],
    }

def source_output_groups(units):
    """Returns `time_trace`, and for each of the units that `compile_sources` returned a group that compiles it alone."""
    groups = {source_name(unit.source): [unit.forms[0].object, unit.data_object] + unit.registered for unit in units}
    return groups | {"time_trace": [unit.device.generated.trace for unit in units]}
