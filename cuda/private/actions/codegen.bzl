"""CudaCodegen: compiles one preprocessed source for one virtual arch."""

load(":files.bzl", "add_source", "declare_for")
load(":run.bzl", "add_clang", "builder_args", "run_builder")

def codegen(ctx, compilation, source, front, preprocessed):
    """Generates device code.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      source: The File. It is not an input.
      front: The front end; see archs.bzl.
      preprocessed: What `preprocess` returned for it.

    Returns:
      A struct of the Files `ptx`, `ir` and `stub`, each None if it is not made.
    """
    toolchain = compilation.toolchain
    step = compilation.steps[front.virtual + ".codegen"]
    suffixes = {
        "ir": front.lto and (".bc" if toolchain.clang else ".ltoir"),
        "ptx": (front.ptx or not front.lto) and (".optixir" if compilation.optix_ir else ".ptx"),
        # Only one arch's stub is used. All write one, so that an arch's action is the same in every arch list.
        "stub": not (toolchain.clang or compilation.optix_ir) and ".stub",
    }
    outputs = {kind: declare_for(ctx, source, front.virtual + suffix) for kind, suffix in suffixes.items() if suffix}

    args = builder_args(ctx)
    add_source(args, source)
    add_clang(args, toolchain)
    inputs = {"libdevice": toolchain.tools.libdevice, "step": step, "text": preprocessed.text}
    inputs |= {"macros": preprocessed.macros} if toolchain.clang else {"cicc": toolchain.tools.cicc}
    for name, file in (inputs | outputs).items():
        args.add(file, format = "--" + name + "=%s")

    # This option copies source lines into the PTX, so it alone needs the sources themselves.
    quotes_source = [option for option in compilation.options.copts if option in ("-src-in-ptx", "--source-in-ptx")]
    run_builder(
        ctx,
        "codegen",
        args,
        mnemonic = "CudaCodegen",
        doing = "Compiling {} ({})".format(source.short_path, front.virtual),
        inputs = inputs.values() + [toolchain.clang_files] + compilation.inputs + ([source, compilation.context.headers] if quotes_source else []),
        outputs = outputs.values(),
        mappable = compilation.mappable,
    )
    return struct(**{kind: outputs.get(kind) for kind in suffixes})
