"""CudaPlan: asks the compiler for the flags of each later step."""

load("//cuda/private/archs:front_ends.bzl", "assembled_archs")
load("//cuda/private/archs:names.bzl", "version_of")
load(":files.bzl", "declare")
load(":run.bzl", "add_tools", "builder_args", "names_outputs", "run_builder")

visibility("//cuda/...")

def _front_end_spec(front):
    codes = ["lto_" + version_of(front.virtual)] if front.lto else front.reals
    return "{}:{}".format(front.virtual, ",".join(codes + ([front.virtual] if front.ptx else [])))

def is_mappable(host, options):
    """Returns whether the actions that use these flags can have their paths mapped."""
    return not any([names_outputs(words) for words in [[host.compiler]] + options.lists.values()])

def _run_plan(ctx, args, outputs, *, toolchain, host, options):
    tools = add_tools(args, toolchain, "plan", host)
    args.add_all(toolchain.backend.plan_flags)
    args.add(host.cpu, format = "--cpu=%s")
    for name, words in options.lists.items():
        args.add_all(words, format_each = "--option=" + name + "\t%s")
    args.add_all(options.front_ends, map_each = _front_end_spec, format_each = "--front-end=%s")
    run_builder(
        ctx,
        "plan",
        args,
        mnemonic = "CudaPlan",
        doing = "Planning CUDA steps",
        inputs = tools + options.inputs,
        outputs = outputs,
        host = host,
        mappable = is_mappable(host, options),
    )

def compile_steps(toolchain, options, optix_ir):
    """Returns the names of all steps that compile a source. tools/internal/backend uses the same names.

    Args:
      toolchain: The CUDA toolchain.
      options: The target's options.
      optix_ir: Whether to compile to OptiX IR, and no further.

    Returns:
      A list of str.
    """
    names = [front.virtual + step for front in options.front_ends for step in [".preprocess", ".codegen"]]
    if optix_ir:
        return names
    return names + [arch + ".assemble" for front in options.front_ends for arch in assembled_archs(front)] + ["bundle"] + toolchain.backend.host_steps.all

def plan_compile(ctx, names, *, toolchain, host, options, directory = "plan", for_c = False, optix_ir = False, shared = False):
    """Plans the compilation of a target's sources.

    Args:
      ctx: The rule's context.
      names: The steps to write.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's options.
      directory: Where the files go.
      for_c: Whether to add "c", a response file for the sources in C.
      optix_ir: Whether to compile to OptiX IR, and no further.
      shared: Whether the plan is for all targets. It then never fails: each target's own plan says what is wrong.

    Returns:
      A dict from a step's name to its File.
    """
    steps = {name: declare(ctx, directory + "/" + name) for name in names}
    args = builder_args(ctx)
    args.add_all(steps.values(), format_each = "--step=%s")
    args.add_all([flag for flag, wanted in {
        "--links-openmp": options.links_openmp,
        "--optix-ir": optix_ir,
        "--pic": host.pic,
        "--rdc": options.rdc,
        "--shared": shared,
        "--uninstrumented": ctx.configuration.coverage_enabled and not host.instrumented,
    }.items() if wanted])
    if for_c:
        steps["c"] = declare(ctx, directory + "/c.params")
        args.add(steps["c"], format = "--c-flags=%s")
    if steps:
        _run_plan(ctx, args, steps.values(), toolchain = toolchain, host = host, options = options)
    return steps

def plan_link(ctx, *, toolchain, host, options, directory, lto):
    """Plans a device link.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's options.
      directory: Where the link's files go.
      lto: Whether the link has IR among its inputs.

    Returns:
      The Files of the link step and of the bundle step.
    """
    steps = [declare(ctx, directory + "/plan/link"), declare(ctx, directory + "/plan/bundle")]
    args = builder_args(ctx).add(steps[0], format = "--link=%s").add(steps[1], format = "--step=%s")
    if lto:
        args.add("--lto")
    _run_plan(ctx, args, steps, toolchain = toolchain, host = host, options = options)
    return steps
