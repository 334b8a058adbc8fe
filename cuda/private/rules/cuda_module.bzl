"""cuda_module: device code as a file, for the driver API, nvJitLink and OptiX."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private:library.bzl", "settings_for")
load("//cuda/private/actions:embed.bzl", "embed")
load("//cuda/private/archs:front_ends.bzl", "without_lto")
load("//cuda/private/archs:names.bzl", "version_of")
load("//cuda/private/backends:backend.bzl", "notices_for")
load("//cuda/private/compile:compilation.bzl", "bundle_source", "compile_device", "for_source", "new_compilation")
load("//cuda/private/compile:cuda_info.bzl", "CudaInfo", "source_info")
load("//cuda/private/compile:editor.bzl", "editor_info")
load("//cuda/private/compile:header_checks.bzl", "check_headers")
load("//cuda/private/compile:headers.bzl", "public_context")
load("//cuda/private/compile:options.bzl", "replace")
load("//cuda/private/compile:output_groups.bzl", "device_output_groups")
load("//cuda/private/compile:sources.bzl", "check_suffixes", "sort_sources")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/compile:supplied.bzl", "supplied_module")
load("//cuda/private/link:device_code.bzl", "NO_DEVICE_CODE")
load("//cuda/private/toolchain:host.bzl", "in_both_forms")
load(":attributes.bzl", "COMMON_ATTRS", "COMPILE_ATTRS", "RULE_ARGUMENTS")
load(":embedded.bzl", "embedded_library", "embedded_symbol")
load(":runfiles.bzl", "data_runfiles")

visibility("//cuda/...")

def _check_kind(ctx, sources, toolchain):
    kind = ctx.attr.kind
    if sources.supplied and kind in ("ltoir", "optixir"):
        refuse(ctx, "kind is \"{}\", which cannot be made from {}. Give it a CUDA source.".format(kind, sources.supplied[0].short_path))
    if kind == "ltoir" and toolchain.backend.name != "nvcc":
        refuse(ctx, ("nvJitLink reads only the IR that nvcc writes. Build with --@rules_fatbin//cuda:compiler=nvcc, or under clang " +
                     "select kind = \"ptx\" with rdc = True, which nvJitLink links too; see docs/generated-code.md."))
    if kind != "ltoir" and any(["lto_" in archs.lower() for archs in ctx.attr.archs]):
        refuse(ctx, "archs asks for IR, but a module of the kind \"{}\" holds none. Set kind = \"ltoir\", or write sm_ in place of lto_.".format(kind))

def _front_ends(ctx, front_ends):
    """Narrows the front ends to what the kind of file can hold. The build's `lto_N` is for device links, so here it means `sm_N`."""
    kind, oldest = ctx.attr.kind, front_ends[0].virtual
    if kind == "fatbin":
        return without_lto(front_ends)

    # Newer GPUs can compile the oldest arch's PTX or IR too.
    if kind == "ltoir":
        return [struct(virtual = oldest, reals = ["sm_" + version_of(oldest)], ptx = False, lto = True)]
    if kind != "cubin":
        return [struct(virtual = oldest, reals = [], ptx = True, lto = False)]
    with_cubins = [front for front in front_ends if front.reals]
    reals = [arch for front in with_cubins for arch in front.reals]
    if len(reals) != 1:
        refuse(ctx, "a cubin is for one real arch, and there are {}. Set archs on this target, such as [\"sm_90\"], or use kind = \"fatbin\".".format(
            " ".join(reals) or "none",
        ))
    return [struct(virtual = with_cubins[0].virtual, reals = reals, ptx = False, lto = False)]

def _embedded(ctx, host, module):
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    data = embed(ctx, module = module, symbol = embedded_symbol(ctx), cpu = host.cpu, header = header)
    return embedded_library(ctx, host, header, in_both_forms(host, [data]))

def _compile(ctx, spec, sources, module, *, toolchain, host, options):
    """Writes the module, and returns the providers that describe it."""
    source, is_fatbin = (sources.cuda + sources.supplied)[0], ctx.attr.kind == "fatbin"
    _check_kind(ctx, sources, toolchain)
    options = replace(options, front_ends = _front_ends(ctx, options.front_ends), rdc = spec.rdc)
    if ctx.attr.kind == "ltoir":
        # nvcc writes no IR for a debugger, and a debug build of the whole workspace should still work.
        features = ["-lineinfo" if word == "-G" else word for word in options.lists.get("features", [])]
        options = replace(options, lists = options.lists | {"features": features}, rdc = True)
    public = public_context(ctx, spec, host, sources.headers)
    settings = dict(host = host, options = options, public = public, toolchain = toolchain)
    compilation = new_compilation(ctx, spec, sources, optix_ir = ctx.attr.kind == "optixir", holds_messages = is_fatbin, **settings)
    if sources.supplied:
        compilation, device = supplied_module(ctx, compilation, sources.supplied)
    else:
        compilation = for_source(ctx, compilation, source)
        device = compile_device(ctx, compilation, source, host_side = False)
    if is_fatbin:
        bundle_source(ctx, compilation, source, device, module, messages = device.messages, supplied = bool(sources.supplied))
    else:
        # A source's PTX is left unchecked: OptiX resolves calls in it that ptxas would refuse.
        ctx.actions.symlink(output = module, target_file = device.images[0][1])
    info = CudaInfo(sources = [source_info(source, device, module if is_fatbin else None)])
    checks = check_headers(ctx, compilation, sources, public, host_side = False) + notices_for(ctx, options)
    trace = [] if sources.supplied else [device.generated.trace]
    return [info, OutputGroupInfo(_validation = checks, time_trace = trace, **device_output_groups(ctx, toolchain, info.sources)), editor_info(compilation)]

def _cuda_module_impl(ctx):
    check_suffixes(ctx)
    spec = spec_of(ctx)
    settings = settings_for(ctx, spec)
    sources = sort_sources(ctx, spec.srcs + ([spec.precompiled_header] if spec.precompiled_header else []))
    if len(sources.cuda) != (0 if sources.supplied else 1) or sources.c or sources.objects or sources.libraries:
        refuse(ctx, ("srcs must have one CUDA source and its headers, or else PTX and cubins. " +
                     "For several sources, #include them from one file and list them in textual_hdrs."))
    module = ctx.outputs.out or ctx.actions.declare_file("{}.{}".format(ctx.label.name, ctx.attr.kind))
    if settings["options"].front_ends:
        providers = _compile(ctx, spec, sources, module, **settings)
    else:
        ctx.actions.write(module, "")
        providers = [CudaInfo(sources = [])]
    return providers + [
        DefaultInfo(files = depset([module]), runfiles = data_runfiles(ctx).merge(ctx.runfiles(files = [module]))),
        _embedded(ctx, settings["host"], module) if ctx.attr.embed else CcInfo(),
        NO_DEVICE_CODE,
    ]

cuda_module = rule(
    doc = """The device code of one source as a file, for `cuModuleLoad`, nvJitLink or OptiX. `srcs` may have
[PTX and cubins](generated-code.md#ptx-and-cubins-from-other-tools) in place of the source.

List it in `data` to load it at run time, or set `embed` and list it in `deps`. Only the headers of its own `deps` are used.
If the build has none of its `supported_archs`, the file is empty.""",
    implementation = _cuda_module_impl,
    attrs = COMMON_ATTRS | COMPILE_ATTRS | {
        "conlyopts": attr.string_list(doc = "Ignored: a module has no sources in C."),
        "embed": attr.string(
            doc = "If set, `NAME.h` declares the file's bytes as a C array of this name, and their number as `<embed>_size`. A NUL follows them.",
        ),
        "kind": attr.string(
            doc = "`fatbin` holds every arch. `cubin` needs exactly one real arch. `ptx`, `ltoir` and `optixir` are for the oldest arch, and the last two need nvcc.",
            default = "fatbin",
            values = ["cubin", "fatbin", "ltoir", "optixir", "ptx"],
        ),
        "out": attr.output(doc = "The file's name. By default it is the target's name, a dot and the kind."),
        "rdc": attr.bool(doc = "Compiles relocatable device code, for `cuLinkAddFile` or OptiX."),
    },
    **RULE_ARGUMENTS
)
