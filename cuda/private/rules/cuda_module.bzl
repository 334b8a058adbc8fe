"""cuda_module: device code as a file, for the driver API and OptiX."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:device_code.bzl", "NO_DEVICE_CODE")
load("//cuda/private:device_options.bzl", "device_options")
load("//cuda/private:host_toolchain.bzl", "archive", "find_host_toolchain", "in_both_forms")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private:toolchain.bzl", "find_cuda_toolchain")
load("//cuda/private/actions:bundle.bzl", "bundle")
load("//cuda/private/actions:embed.bzl", "embed")
load("//cuda/private/notice:version_notice.bzl", "NOTICE_ATTRS", "notice_for")
load(":attributes.bzl", "COMMON_ATTRS", "COMPILE_ATTRS", "RULE_ARGUMENTS")
load(":compile.bzl", "compile_device", "new_compilation")
load(":editor.bzl", "editor_info")
load(":header_checks.bzl", "check_headers")
load(":headers.bzl", "public_context")
load(":providers.bzl", "data_runfiles")
load(":sources.bzl", "sort_sources")

def _front_ends(ctx, front_ends):
    """Narrows the front ends to what the kind of file can hold. A module is a whole program, so `lto_N` means `sm_N`."""
    kind = ctx.attr.kind
    if kind == "fatbin":
        return [struct(virtual = front.virtual, reals = front.reals, ptx = front.ptx, lto = False) for front in front_ends]
    if kind != "cubin":
        # Newer GPUs can compile the oldest PTX too.
        return [struct(virtual = front_ends[0].virtual, reals = [], ptx = True, lto = False)]
    with_cubins = [front for front in front_ends if front.reals]
    reals = [arch for front in with_cubins for arch in front.reals]
    if len(reals) != 1:
        refuse(ctx.label, "a cubin is for one real arch, and there are {}. Set archs on this target, such as [\"sm_90\"], or use kind = \"fatbin\".".format(
            " ".join(reals) or "none",
        ))
    return [struct(virtual = with_cubins[0].virtual, reals = reals, ptx = False, lto = False)]

def _embedded(ctx, host, module):
    symbol = ctx.attr.embed
    if not symbol.replace("_", "a").isalnum() or symbol[0].isdigit():
        refuse(ctx.label, "embed is \"{}\", which is not a C identifier. Give the name of the array.".format(symbol))
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    data = embed(ctx, module = module, symbol = symbol, cpu = host.cpu, header = header)
    library = archive(host, ctx.label.name, [in_both_forms(host, [data])], alwayslink = False)
    return CcInfo(
        compilation_context = cc_common.compile(name = ctx.label.name + ".embedded", public_hdrs = [header], **host.cc)[0],
        linking_context = cc_common.create_linking_context(
            linker_inputs = depset([cc_common.create_linker_input(owner = ctx.label, libraries = depset([library]))]),
        ),
    )

def _cuda_module_impl(ctx):
    toolchain, host = find_cuda_toolchain(ctx), find_host_toolchain(ctx)
    sources = sort_sources(ctx)
    if len(sources.cuda) != 1 or sources.c or sources.objects or sources.libraries:
        refuse(ctx.label, "srcs must have one CUDA source, and otherwise only headers. For several, #include them from one file and list them in textual_hdrs.")
    source = sources.cuda[0]
    asked = device_options(ctx, toolchain, rdc = False)
    options = struct(
        copts = asked.copts,
        front_ends = _front_ends(ctx, asked.front_ends),
        host_copts = asked.host_copts,
        ptxasopts = asked.ptxasopts,
        rdc = ctx.attr.rdc,
    )
    public = public_context(ctx, host, sources.headers)
    compilation = new_compilation(
        ctx,
        toolchain = toolchain,
        host = host,
        options = options,
        public = public,
        optix_ir = ctx.attr.kind == "optixir",
    )
    device = compile_device(ctx, compilation, source, host_side = False)
    module = ctx.outputs.out or ctx.actions.declare_file("{}.{}".format(ctx.label.name, ctx.attr.kind))
    if ctx.attr.kind == "fatbin":
        bundle(ctx, toolchain = toolchain, step = compilation.steps["bundle"], images = device.images, output = module, source = source, after = device.checks)
    else:
        # PTX is left unchecked: OptiX resolves calls in it that ptxas would refuse.
        ctx.actions.symlink(output = module, target_file = device.images[0][1])
    return [
        DefaultInfo(files = depset([module]), runfiles = data_runfiles(ctx).merge(ctx.runfiles(files = [module]))),
        _embedded(ctx, host, module) if ctx.attr.embed else CcInfo(),
        NO_DEVICE_CODE,
        OutputGroupInfo(_validation = check_headers(ctx, compilation, sources, public, host_side = False) + notice_for(ctx, options)),
        editor_info(compilation),
    ]

cuda_module = rule(
    doc = """The device code of one source as a file, for `cuModuleLoad` or OptiX.

List it in `data` to load it at run time, or set `embed` and list it in `deps`. Only the headers of its own `deps` are used.""",
    implementation = _cuda_module_impl,
    attrs = COMMON_ATTRS | COMPILE_ATTRS | NOTICE_ATTRS | {
        "embed": attr.string(
            doc = "If set, `NAME.h` declares the file's bytes as a C array of this name, and their number as `<embed>_size`. A NUL follows them.",
        ),
        "kind": attr.string(
            doc = "`fatbin` holds every arch. `cubin` needs exactly one real arch. `ptx` and `optixir`, which needs nvcc, are for the oldest arch.",
            default = "fatbin",
            values = ["cubin", "fatbin", "optixir", "ptx"],
        ),
        "out": attr.output(doc = "The file's name. By default it is the target's name, a dot and the kind."),
        "rdc": attr.bool(doc = "Compiles relocatable device code, for `cuLinkAddFile` or OptiX."),
    },
    **RULE_ARGUMENTS
)
