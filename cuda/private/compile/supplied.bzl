"""The actions for the PTX and cubin files in `srcs`. tools/internal/supplied says how each arch chooses among them."""

load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:files.bzl", "declare_for")
load("//cuda/private/actions:glue.bzl", "compile_glue", "write_entries")
load("//cuda/private/actions:plan.bzl", "plan_compile")
load("//cuda/private/actions:supplied.bzl", "assemble_chosen", "choose")
load("//cuda/private/archs:front_ends.bzl", "assembled_archs", "without_lto")
load("//cuda/private/toolchain:host.bzl", "in_both_forms")
load(":compilation.bzl", "bundle_source")
load(":options.bzl", "replace")

visibility("//cuda/...")

def _plan(ctx, compilation):
    """PTX gives machine code even where the other sources give IR, so it has a plan of its own."""
    options = replace(compilation.options, front_ends = without_lto(compilation.options.front_ends))
    names = [arch + ".assemble" for front in options.front_ends for arch in assembled_archs(front)] + ["bundle"]
    steps = plan_compile(ctx, names, directory = "supplied/plan", host = compilation.host, options = options, toolchain = compilation.toolchain)
    return replace(compilation, options = options, steps = compilation.steps | steps)

def _steps_by_arch(compilation):
    steps = {}
    for front in compilation.options.front_ends:
        steps |= {arch: compilation.steps[arch + ".assemble"] for arch in front.reals}
        if front.ptx:
            steps[front.virtual] = compilation.steps[assembled_archs(front)[0] + ".assemble"]
    return steps

def _assemble(ctx, compilation, files, choices, is_library):
    """Returns what `compile_device` does."""
    by_arch, messages = {}, []
    for arch, step in _steps_by_arch(compilation).items():
        by_arch[arch], more = assemble_chosen(ctx, compilation, files, arch, choice = choices[arch], step = step, is_library = is_library)
        messages += more
    return struct(
        by_arch = by_arch,
        checks = [],
        cubins = {arch: file for arch, file in by_arch.items() if file.extension == "cubin"},
        images = by_arch.items(),
        messages = messages,
        ptx = {arch: file for arch, file in by_arch.items() if file.extension == "ptx"},
    )

def supplied_module(ctx, compilation, files):
    """Makes the images of a module.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      files: The PTX and cubin Files.

    Returns:
      The compilation to bundle them with, and what `compile_device` does.
    """
    compilation = _plan(ctx, compilation)
    choices = choose(ctx, files, _steps_by_arch(compilation), is_library = False, rdc = compilation.options.rdc)
    return compilation, _assemble(ctx, compilation, files, choices, is_library = False)

def supplied_units(ctx, compilation, files):
    """Makes each of a library's PTX files a part of the device link, like a CUDA source that registers nothing.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      files: The PTX and cubin Files, if any.

    Returns:
      What `compile_sources` does.
    """
    if not files:
        return [], []
    for file in files:
        if file.extension != "ptx":
            refuse(ctx, "srcs has {}, but a library takes no cubin. List its PTX, or load it from a cuda_module.".format(file.short_path))
        if not compilation.options.rdc:
            refuse(ctx, ("srcs has {}, which only a device link can join to the program. To call its functions, set rdc = True. " +
                         "To launch its kernels, move it to a cuda_module.").format(file.short_path))
    compilation, units = _plan(ctx, compilation), []
    choices = choose(ctx, files, _steps_by_arch(compilation), is_library = True, rdc = True)
    for file in files:
        device = _assemble(ctx, compilation, [file], choices, is_library = True)
        data_object, fatbin = [declare_for(ctx, file, file.basename + suffix) for suffix in [".fatbin.o", ".fatbin"]]
        bundle_source(ctx, compilation, file, device, data_object, cpu = compilation.host.cpu, messages = device.messages, rdc = True, supplied = True)
        bundle_source(ctx, compilation, file, device, fatbin, supplied = True)
        units.append(struct(data_object = data_object, debugs_alone = False, device = device, fatbin = fatbin, forms = [], registered = [], source = file))

    # The driver links the PTX of the modules that have registered.
    glue = compile_glue(compilation.host, ctx.label.name + ".supplied", [write_entries(ctx, file, has_entries = False) for file in files])
    return [glue, in_both_forms(compilation.host, [unit.data_object for unit in units])], units
