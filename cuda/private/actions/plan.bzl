"""CudaPlan: asks the compiler for the flags of each later step."""

load("//cuda/private:arch_names.bzl", "version_of")
load("//cuda/private:archs.bzl", "assembled_archs")
load(":files.bzl", "declare")
load(":run.bzl", "add_clang", "builder_args", "names_outputs", "run_builder")

def _front_end_spec(front):
    codes = ["lto_" + version_of(front.virtual)] if front.lto else front.reals
    return "{}:{}".format(front.virtual, ",".join(codes + ([front.virtual] if front.ptx else [])))

def is_mappable(host, options):
    """Returns whether the actions that use these flags can have their paths mapped."""
    return not names_outputs([host.compiler] + host.flags + options.copts + options.host_copts + options.ptxasopts)

def _run_plan(ctx, args, outputs, *, toolchain, host, options, inputs):
    add_clang(args, toolchain)
    if toolchain.clang:
        args.add_all(toolchain.tools.archs, format_each = "--toolkit-arch=%s")
    else:
        args.add(toolchain.tools.nvcc, format = "--nvcc=%s")
    args.add(host.compiler, format = "--host-compiler=%s")
    args.add(host.cpu, format = "--cpu=%s")
    args.add_all(host.flags, format_each = "--toolchain-flag=%s")
    if host.pic and not toolchain.clang:
        # One preprocessed text serves both forms of the object, and only this one is right for both.
        args.add("--toolchain-flag=-fPIC")
    args.add_all(options.host_copts, format_each = "--host-flag=%s")
    args.add_all(options.copts, format_each = "--copt=%s")
    args.add_all(options.ptxasopts, format_each = "--ptxasopt=%s")
    args.add_all(options.front_ends, map_each = _front_end_spec, format_each = "--front-end=%s")
    args.add_all(outputs[1:], format_each = "--step=%s")
    run_builder(
        ctx,
        "plan",
        args,
        mnemonic = "CudaPlan",
        doing = "Planning CUDA steps",
        inputs = [toolchain.clang_files if toolchain.clang else toolchain.tools.nvcc] + inputs,
        outputs = outputs,
        host = host,
        mappable = is_mappable(host, options),
    )

def plan_compile(ctx, *, toolchain, host, options, inputs, optix_ir = False):
    """Plans the compilation of a target's sources.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's device options.
      inputs: The files that the options may name.
      optix_ir: Whether to compile to OptiX IR, and no further.

    Returns:
      A dict from a step's name to its File. tools/internal/plan uses the same names.
    """
    names = [front.virtual + step for front in options.front_ends for step in [".preprocess", ".codegen"]]
    if not optix_ir:
        names += [arch + ".assemble" for front in options.front_ends for arch in assembled_archs(front)]
        names += ["bundle", "host"] + ([] if toolchain.clang else ["host.preprocess", "host.params"])
    steps = {name: declare(ctx, "plan/" + name) for name in names}
    args = builder_args(ctx)
    args.add_all([flag for flag, wanted in {
        "--new-offload-driver": toolchain.new_offload_driver,
        "--optix-ir": optix_ir,
        "--rdc": options.rdc,
    }.items() if wanted])
    _run_plan(ctx, args, steps.values(), toolchain = toolchain, host = host, options = options, inputs = inputs)
    return steps

def plan_link(ctx, *, toolchain, host, options, lto):
    """Plans a device link.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's device options.
      lto: Whether the link has IR among its inputs.

    Returns:
      The Files of the link step and of the bundle step.
    """
    steps = [declare(ctx, "link/plan/link"), declare(ctx, "link/plan/bundle")]
    args = builder_args(ctx).add("--link")
    if lto:
        args.add("--lto")
    inputs = getattr(ctx.files, "additional_compiler_inputs", [])
    _run_plan(ctx, args, steps, toolchain = toolchain, host = host, options = options, inputs = inputs)
    return steps
