"""CudaCodegen: compiles one preprocessed source for one virtual arch."""

load(":files.bzl", "add_source", "declare_for")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_precompiled", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def codegen(ctx, compilation, source, front, preprocessed):
    """Generates device code.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      front: The front end; see archs/front_ends.bzl.
      preprocessed: What `preprocess` returned for it.

    Returns:
      A struct of the Files `ptx`, `ir`, `stub` and `stub_key`, each None if it is not made; and of `messages`.
    """
    backend = compilation.toolchain.backend
    step = compilation.steps[front.virtual + ".codegen"]

    # Only one arch's stub is used. All write one, so that an arch's action is the same in every arch list.
    has_stub = backend.writes_stub and not compilation.optix_ir
    suffixes = {
        "ir": front.lto and backend.ir_suffix,
        "ptx": (front.ptx or not front.lto) and (".optixir" if compilation.optix_ir else ".ptx"),
        "stub": has_stub and ".stub",
        "stub_key": has_stub and ".stub.key",
    }
    outputs = {kind: declare_for(ctx, source, front.virtual + suffix) for kind, suffix in suffixes.items() if suffix}

    args = builder_args(ctx)
    add_source(args, source)
    for name, file in ({"preprocessed": preprocessed, "step": step} | outputs).items():
        args.add(file, format = "--" + name.replace("_", "-") + "=%s")
    host = compilation.host if backend.codegen_uses_host else None
    inputs = add_tools(args, compilation.toolchain, "codegen", host) + add_precompiled(args, compilation.precompiled.get(front.virtual))
    inputs += [backend.codegen_headers.files] if backend.codegen_headers else []
    messages = hold_messages(ctx, compilation, args, source, "codegen", front.virtual)
    run_builder(
        ctx,
        "codegen",
        args,
        mnemonic = "CudaCodegen",
        doing = "Compiling {} ({})".format(source.short_path, front.virtual),
        inputs = [preprocessed, step] + inputs + compilation.spec.inputs + backend.codegen_inputs(compilation, source),
        outputs = outputs.values() + message_files(messages),
        host = host,
        mappable = compilation.mappable,
        memory = compilation.memory,
    )
    return struct(messages = messages, **{kind: outputs.get(kind) for kind in suffixes})
