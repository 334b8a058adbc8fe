"""The actions that turn a target's sources into objects and images.

The actions of one target share a compilation, a struct of:
  spec: what the target asks for;
  toolchain, host: the CUDA and the host toolchain;
  options: what `target_options` returned;
  context, local_defines: the headers and macros that its sources see;
  named_inputs: those of its additional inputs that an option names;
  steps: the plan, a dict of File;
  precompiled: a dict from a side to its precompiled header, if it has one;
  mappable: whether its flags survive path mapping;
  holds_messages: whether each side's warnings wait for the bundle, which prints those that recur once;
  optix_ir: whether code generation writes OptiX IR in place of PTX.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:features.bzl", "VERIFY", "is_on")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:assemble.bzl", "assemble")
load("//cuda/private/actions:bundle.bzl", "bundle")
load("//cuda/private/actions:files.bzl", "declare_for", "source_name")
load("//cuda/private/actions:plan.bzl", "compile_steps", "is_mappable", "plan_compile")
load("//cuda/private/actions:run.bzl", "names_outputs")
load("//cuda/private/actions:verify.bzl", "verify_source")
load("//cuda/private/archs:front_ends.bzl", "assembled_archs")
load("//cuda/private/toolchain:host.bzl", "in_both_forms")
load(":header_checks.bzl", "checked_headers")
load(":headers.bzl", "private_context")
load(":options.bzl", "replace")
load(":per_file.bzl", "PER_FILE", "per_file_options")

visibility("//cuda/...")

def new_compilation(ctx, spec, sources, *, toolchain, host, options, public, optix_ir = False, holds_messages = True):
    """Plans the compilation of a target's sources.

    Args:
      ctx: The rule's context.
      spec: What the target asks for.
      sources: What `sort_sources` returned.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's options.
      public: What `public_context` returned.
      optix_ir: Whether to compile to OptiX IR.
      holds_messages: False if no bundle will be made.

    Returns:
      A compilation.
    """
    local_defines = spec.local_defines + ["BAZEL_CURRENT_REPOSITORY=\"{}\"".format(ctx.label.workspace_name)]
    names = compile_steps(toolchain, options, optix_ir) if sources.cuda or checked_headers(ctx, spec, sources, options) else []
    fields = dict(
        context = private_context(ctx, spec, public),
        holds_messages = holds_messages,
        host = host,
        local_defines = local_defines,
        mappable = is_mappable(host, options) and not names_outputs(local_defines),
        named_inputs = [file for file in spec.inputs if any([file.path in word for word in spec.ptxasopts + spec.copts + spec.cxxopts])],
        options = options,
        optix_ir = optix_ir,
        spec = spec,
        steps = plan_compile(ctx, names, toolchain = toolchain, host = host, options = options, for_c = bool(sources.c), optix_ir = optix_ir),
        toolchain = toolchain,
    )
    return struct(precompiled = toolchain.backend.precompile(ctx, struct(**fields), len(sources.cuda)) if sources.cuda else {}, **fields)

def _asks_to_debug(words):
    return "-G" in words or "--device-debug" in words

def for_source(ctx, compilation, source):
    """Returns the compilation of one source. That is the target's own, unless `per_file_copts` names the source.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      source: The File.

    Returns:
      A compilation.
    """
    words = list(per_file_options(ctx, source))
    if not words:
        return compilation
    if _asks_to_debug(words) and any([front.lto for front in compilation.options.front_ends]):
        refuse(ctx, ("{} gives -G to {}, but with link-time optimisation the link generates the code of all sources together. " +
                     "Turn that off, or give the file -lineinfo.").format(PER_FILE, source.short_path))
    options = replace(compilation.options, lists = compilation.options.lists | {PER_FILE: words})
    settings = dict(host = compilation.host, optix_ir = compilation.optix_ir, options = options, toolchain = compilation.toolchain)
    names = compile_steps(compilation.toolchain, options, compilation.optix_ir)
    steps = plan_compile(ctx, names, directory = "src/{}/plan".format(source_name(source)), **settings)
    return replace(compilation, mappable = compilation.mappable and not names_outputs(words), options = options, steps = steps)

def compile_device(ctx, compilation, source, host_side = True):
    """Compiles the device side of a source for every arch.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      source: The File.
      host_side: False for a target that has only device code.

    Returns:
      A struct of:
        ptx, cubins: dicts from each virtual and each real arch to its File, where one is made;
        by_arch: a dict from each real arch to its cubin or IR, and from each embedded virtual arch to its PTX;
        images: the pairs of an arch and a File that belong in the fatbin;
        checks: Files that stand for checks of PTX;
        messages: a list of what `hold_messages` returned for each action;
        generated: what the back end's `generate_device` returned.
    """
    generated = compilation.toolchain.backend.generate_device(ctx, compilation, source, host_side)
    ptx, cubins, by_arch, images, checks, messages = {}, {}, {}, [], [], list(generated.messages)
    for front in compilation.options.front_ends:
        code = generated.code[front.virtual]
        if "ptx" in code and not compilation.optix_ir:
            ptx[front.virtual] = code["ptx"]
        for arch in [] if compilation.optix_ir else assembled_archs(front):
            assembled, more = assemble(ctx, compilation, source, arch, code["ptx"])
            messages += more
            if arch == front.virtual:
                checks.append(assembled)
            else:
                cubins[arch] = assembled
                images.append((arch, assembled))
        if front.lto:
            by_arch |= {arch: code["ir"] for arch in front.reals}

            # A fatbin cannot hold LLVM's bitcode.
            if code["ir"].extension == "ltoir":
                images.append((front.virtual, code["ir"]))
        if front.ptx:
            by_arch[front.virtual] = code["ptx"]
            images.append((front.virtual, code["ptx"]))
    return struct(by_arch = by_arch | cubins, checks = checks, cubins = cubins, generated = generated, images = images, messages = messages, ptx = ptx)

def bundle_source(ctx, compilation, source, device, output, **kwargs):
    """Declares a CudaBundle of what `compile_device` returned, and returns `output`."""
    step = compilation.steps["bundle"]
    bundle(ctx, toolchain = compilation.toolchain, step = step, images = device.images, output = output, source = source, after = device.checks, **kwargs)
    return output

def _compile_cuda(ctx, compilation, source):
    device = compile_device(ctx, compilation, source)
    host = compilation.toolchain.backend.compile_host(ctx, compilation, source, device.generated)
    data_object = declare_for(ctx, source, source.basename + ".fatbin.o")
    bundle_source(ctx, compilation, source, device, data_object, cpu = compilation.host.cpu, rdc = compilation.options.rdc, messages = device.messages + host.messages)
    return struct(
        data_object = data_object,
        debugs_alone = _asks_to_debug(compilation.options.lists.get(PER_FILE, [])),
        device = device,
        # Only whoever asks for this file runs its action.
        fatbin = bundle_source(ctx, compilation, source, device, declare_for(ctx, source, source.basename + ".fatbin")),
        forms = host.forms,
        registered = [verify_source(ctx, compilation, source, device = device, host = host)] if is_on(ctx, VERIFY) else [],
        source = source,
    )

def _compile_c(ctx, compilation, sources):
    flags = compilation.steps["c"]
    return cc_common.compile(
        name = ctx.label.name + ".c",
        srcs = sources,
        additional_inputs = [flags] + compilation.spec.inputs,
        compilation_contexts = [compilation.context, compilation.toolchain.headers],
        local_defines = compilation.local_defines,
        user_compile_flags = ["@" + flags.path] + compilation.spec.conlyopts,
        **compilation.host.cc
    )[1]

def compile_sources(ctx, compilation, sources):
    """Compiles all of a target's sources.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      sources: What `sort_sources` returned.

    Returns:
      A list of CcCompilationOutputs, and for each CUDA source a struct of:
        source: the File;
        device: what `compile_device` returned;
        debugs_alone: whether `per_file_copts` asks for its device code's debug information;
        forms: what `compile_host` returned, for each form of the host object;
        fatbin, data_object: the Files of its fatbin, bare and as an object;
        registered: a list with the File that lists what the host side registers, unless that check is off.
    """
    host = compilation.host
    objects = [in_both_forms(host, sources.objects)] + ([_compile_c(ctx, compilation, sources.c)] if sources.c else [])
    units = [_compile_cuda(ctx, for_source(ctx, compilation, source), source) for source in sources.cuda]
    if units:
        forms = [form for unit in units for form in unit.forms]
        objects.append(cc_common.create_compilation_outputs(
            objects = depset([form.object for form in forms if not form.pic]),
            pic_objects = depset([form.object for form in forms if form.pic]),
        ))
        objects += compilation.toolchain.backend.more_host_objects(ctx, compilation, sources.cuda)
        objects.append(in_both_forms(host, [unit.data_object for unit in units]))
    return objects, units
