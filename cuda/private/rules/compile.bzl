"""The actions that turn a target's sources into objects and images.

The actions of one target share a compilation, a struct of:
  toolchain, host: the CUDA and the host toolchain;
  options: what `device_options` returned;
  context, local_defines: the headers and macros that its sources see;
  inputs: the list of File that its options name;
  steps: the plan, a dict of File;
  mappable: whether its flags survive path mapping;
  optix_ir: whether code generation writes OptiX IR in place of PTX.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:archs.bzl", "assembled_archs")
load("//cuda/private:device_code.bzl", "NO_DEVICE_CODE", "device_code", "library_group")
load("//cuda/private:host_toolchain.bzl", "in_both_forms")
load("//cuda/private:labels.bzl", "display")
load("//cuda/private:options.bzl", "expand_defines")
load("//cuda/private/actions:assemble.bzl", "assemble")
load("//cuda/private/actions:bundle.bzl", "bundle")
load("//cuda/private/actions:codegen.bzl", "codegen")
load("//cuda/private/actions:files.bzl", "declare_for", "source_name")
load("//cuda/private/actions:host.bzl", "compile_host_with_clang", "compile_host_with_nvcc")
load("//cuda/private/actions:plan.bzl", "is_mappable", "plan_compile")
load("//cuda/private/actions:preprocess.bzl", "preprocess_archs")
load("//cuda/private/actions:run.bzl", "names_outputs")
load(":headers.bzl", "private_context")

def _local_defines(ctx):
    return expand_defines(ctx, "local_defines", "host_local_defines") + ["BAZEL_CURRENT_REPOSITORY=\"{}\"".format(ctx.label.workspace_name)]

def new_compilation(ctx, *, toolchain, host, options, public, optix_ir = False, planned = True):
    """Plans the compilation of a target's CUDA sources.

    Args:
      ctx: The context of a rule that has `COMPILE_ATTRS`.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's device options.
      public: What `public_context` returned.
      optix_ir: Whether to compile to OptiX IR.
      planned: False if no action will need the plan, which is then left out.

    Returns:
      A compilation.
    """
    inputs = ctx.files.additional_compiler_inputs
    local_defines = _local_defines(ctx)
    return struct(
        context = private_context(ctx, public),
        host = host,
        inputs = inputs,
        local_defines = local_defines,
        mappable = is_mappable(host, options) and not names_outputs(local_defines),
        options = options,
        optix_ir = optix_ir,
        steps = plan_compile(ctx, toolchain = toolchain, host = host, options = options, inputs = inputs, optix_ir = optix_ir) if planned else {},
        toolchain = toolchain,
    )

def compile_device(ctx, compilation, source, host_side = True):
    """Compiles the device side of a source for every arch.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation.
      source: The File.
      host_side: False for a target that has only device code.

    Returns:
      A struct of:
        by_arch: a dict from each real arch to its cubin or IR, and from each embedded virtual arch to its PTX;
        images: the pairs of an arch and a File that belong in the fatbin;
        checks: Files that stand for checks of PTX;
        stub: with nvcc, the launch stub of the newest arch.
    """
    by_arch, images, checks, stub = {}, [], [], None
    preprocessed = preprocess_archs(ctx, compilation, source, host_side)
    for front in compilation.options.front_ends:
        code = codegen(ctx, compilation, source, front, preprocessed[front.virtual])
        stub = code.stub
        archs = [] if compilation.optix_ir else assembled_archs(front)
        for arch in archs:
            assembled = assemble(ctx, compilation, source, arch, code.ptx)
            if arch == front.virtual:
                checks.append(assembled)
            else:
                by_arch[arch] = assembled
                images.append((arch, assembled))
        if front.lto:
            by_arch |= {arch: code.ir for arch in front.reals}
            if not compilation.toolchain.clang:
                images.append((front.virtual, code.ir))
        if front.ptx:
            by_arch[front.virtual] = code.ptx
            images.append((front.virtual, code.ptx))
    return struct(by_arch = by_arch, checks = checks, images = images, stub = stub)

def _relocatable_code(ctx, options, compiled):
    label = display(ctx.label)
    files = {}
    for device in compiled.values():
        for arch, file in device.by_arch.items():
            files.setdefault(arch, []).append(file)
    return device_code(
        covers = [label],
        groups = library_group(label, files),
        has_ir = any([front.lto for front in options.front_ends]),
        units = ["{}\t{}".format(label, source_name(source)) for source in compiled],
    )

def compile_sources(ctx, compilation, sources):
    """Compiles all of a target's sources.

    Args:
      ctx: The context of a rule that has `COMPILE_ATTRS`.
      compilation: The target's compilation.
      sources: What `sort_sources` returned.

    Returns:
      A list of CcCompilationOutputs, and the DeviceCodeInfo of what waits for a device link.
    """
    toolchain, host, options = compilation.toolchain, compilation.host, compilation.options
    objects = [in_both_forms(host, sources.objects)]
    if sources.c:
        objects.append(cc_common.compile(
            name = ctx.label.name + ".c",
            srcs = sources.c,
            additional_inputs = ctx.files.additional_compiler_inputs,
            compilation_contexts = [compilation.context, toolchain.headers],
            local_defines = compilation.local_defines,
            user_compile_flags = options.c_flags,
            **host.cc
        )[1])
    if not sources.cuda:
        return objects, NO_DEVICE_CODE

    compiled = {source: compile_device(ctx, compilation, source) for source in sources.cuda}
    if toolchain.clang:
        objects += compile_host_with_clang(ctx, compilation, sources.cuda)
    else:
        objects += compile_host_with_nvcc(ctx, compilation, {source: device.stub for source, device in compiled.items()})
    fatbins = []
    for source, device in compiled.items():
        fatbins.append(declare_for(ctx, source, source.basename + ".fatbin.o"))
        bundle(
            ctx,
            toolchain = toolchain,
            step = compilation.steps["bundle"],
            images = device.images,
            output = fatbins[-1],
            source = source,
            cpu = host.cpu,
            rdc = options.rdc,
            after = device.checks,
        )
    objects.append(in_both_forms(host, fatbins))
    return objects, (_relocatable_code(ctx, options, compiled) if options.rdc else NO_DEVICE_CODE)
