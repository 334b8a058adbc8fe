"""CudaDeviceLink: links the relocatable device code of a closure for one arch."""

load("//cuda/private:labels.bzl", "display")
load(":files.bzl", "declare")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def _input_arg(file):
    return "--input={}\t{}".format(display(file.owner), file.path)

def _prebuilt_arg(prebuilt):
    return "--prebuilt={}\t{}\t{}".format(display(prebuilt.facts.owner), prebuilt.file.path, prebuilt.facts.path)

def _option_args(options):
    return ["--option=" + option for option in options]

def device_link(ctx, *, toolchain, cpu, step, directory, code, arch, files, lto, offered, only_ptx, threads):
    """Links for one arch.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      cpu: The target's CPU.
      step: The plan's File.
      directory: Where the link's files go.
      code: The closure's DeviceCodeInfo.
      arch: A real arch. For a virtual one, the link only finds faults, and which modules take part.
      files: The depset of cubins, IR or PTX for that arch.
      lto: Whether nvlink may have to optimise IR.
      offered: Whether a library offers the link, so that a failure must wait until a program uses it.
      only_ptx: Whether the program has no real arch.
      threads: The number that it may use.

    Returns:
      The linked cubin, and the File that says how the link ended.
    """
    cubin, result = declare(ctx, "{}/{}.cubin".format(directory, arch)), declare(ctx, "{}/{}.result".format(directory, arch))
    tools = toolchain.tools
    inputs = {"device-runtime": toolchain.device_runtime, "nvlink": tools.nvlink, "step": step}
    args = builder_args(ctx)
    optimiser = []
    if lto:
        inputs |= {"fatbinary": tools.fatbinary, "libnvvm": tools.libnvvm}
        optimiser.append(tools.libdevice)

    # Only the action finds out whether prebuilt code is IR.
    may_have_ir = "link_ir" in toolchain.backend.tools and (lto or code.prebuilt)
    if may_have_ir:
        optimiser += add_tools(args, toolchain, "link_ir")
    if lto or may_have_ir or arch.startswith("compute_"):
        inputs["ptxas"] = tools.ptxas
    for name, file in (inputs | {"result": result}).items():
        args.add(file, format = "--" + name + "=%s")
    args.add(arch, format = "--arch=%s")
    args.add(cpu, format = "--cpu=%s")
    args.add(display(ctx.label), format = "--inner-label=%s")
    args.add_all([flag for flag, wanted in {"--offered": offered, "--only-ptx": only_ptx}.items() if wanted])
    args.add_all(files, map_each = _input_arg)
    args.add_all(code.prebuilt, map_each = _prebuilt_arg)
    args.add_all(code.sealed, format_each = "--sealed=%s")
    args.add_all(code.linkopts, map_each = _option_args)
    run_builder(
        ctx,
        "device-link",
        args,
        mnemonic = "CudaDeviceLink",
        doing = "Linking device code ({})".format(arch),
        inputs = inputs.values() + [files, code.link_inputs] + optimiser,
        outputs = [cubin, result],
        # The options may name generated files, and only flattening them would tell.
        mappable = not code.linkopts,
        threads = threads,
    )
    return cubin, result
