"""CudaVerify: proves that the images define every kernel and variable that the host side registers."""

load("//cuda/private:features.bzl", "VERIFY_ALL_ARCHS", "is_on")
load(":files.bzl", "add_source", "declare", "declare_for")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def _verify_args(ctx):
    return builder_args(ctx).add_all(["--all-archs"] if is_on(ctx, VERIFY_ALL_ARCHS) else [])

def verify_source(ctx, compilation, source, *, device, host):
    """Checks one source. Relocatable code may use what another source defines, so its names only wait for `verify_link`.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      device: What `compile_device` returned for it.
      host: What the back end's `compile_host` returned for it.

    Returns:
      The File that lists the names, for the `_validation` output group.
    """
    output = declare_for(ctx, source, "registered")
    args = _verify_args(ctx)
    add_source(args, source)
    inputs = {"object": host.forms[0].object} | host.to_verify

    # ptxas may be told to keep only some kernels.
    inputs["assemble-step"] = ([step for name, step in compilation.steps.items() if name.endswith(".assemble")] + [None])[0]
    inputs = {name: file for name, file in inputs.items() if file}
    for name, file in inputs.items():
        args.add(file, format = "--" + name + "=%s")
    images = [] if compilation.options.rdc else device.images
    for arch, file in images:
        args.add(file, format = "--image=" + arch + "\t%s")
    machine = device.generated.machine + host.machine
    args.add_all(machine, format_each = "--machine-headers=%s")
    tools = add_tools(args, compilation.toolchain, "verify")
    run_builder(
        ctx,
        "verify",
        args,
        mnemonic = "CudaVerify",
        doing = "Verifying " + source.short_path,
        inputs = inputs.values() + [file for _, file in images] + machine + [tool for tool in tools if type(tool) == "File"],
        outputs = [output],
    )
    return output

def verify_link(ctx, *, directory, code, images, offered):
    """Checks the names of every source in a device link.

    Args:
      ctx: The rule's context.
      directory: Where the link's files go.
      code: The closure's DeviceCodeInfo.
      images: A dict from arch to a depset of File: the linked cubin, or the PTX that the driver would link.
      offered: Whether a library offers the link, so that a failure must wait until a program uses it.

    Returns:
      The File that says how the check ended.
    """
    output = declare(ctx, directory + "/verified")
    args = _verify_args(ctx)
    args.add_all(code.registered, format_each = "--registered=%s")
    args.add_all(code.registered_in_part, format_each = "--registered-in-part=%s")
    args.add_all(code.sealed, format_each = "--sealed=%s")
    for arch, files in images.items():
        args.add_all(files, format_each = "--image=" + arch + "\t%s")
    if offered:
        args.add("--offered")
    run_builder(
        ctx,
        "verify-link",
        args,
        mnemonic = "CudaVerify",
        doing = "Verifying linked device code",
        inputs = [code.registered, code.registered_in_part] + images.values(),
        outputs = [output],
    )
    return output
