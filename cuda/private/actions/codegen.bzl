"""CudaCodegen: compiles one preprocessed source for one virtual arch."""

load(":files.bzl", "add_source", "declare_for")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_precompiled", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def _codegen(ctx, compilation, source, front, *, preprocessed, ir_suffix, more_outputs, inputs, host):
    step = compilation.steps[front.virtual + ".codegen"]
    suffixes = more_outputs | {
        "ir": front.lto and ir_suffix,
        "ptx": (front.ptx or not front.lto) and (".optixir" if compilation.optix_ir else ".ptx"),
    }
    outputs = {kind: declare_for(ctx, source, front.virtual + suffix) for kind, suffix in sorted(suffixes.items()) if suffix}
    args = builder_args(ctx)
    add_source(args, source)
    for name, file in ({"preprocessed": preprocessed, "step": step} | outputs).items():
        args.add(file, format = "--" + name + "=%s")
    tools = add_tools(args, compilation.toolchain, "codegen", host) + add_precompiled(args, compilation.precompiled.get(front.virtual))
    messages = hold_messages(ctx, compilation, args, source, "codegen", front.virtual)
    run_builder(
        ctx,
        "codegen",
        args,
        mnemonic = "CudaCodegen",
        doing = "Compiling {} ({})".format(source.short_path, front.virtual),
        inputs = [preprocessed, step] + tools + compilation.spec.inputs + inputs,
        outputs = outputs.values() + message_files(messages),
        host = host,
        mappable = compilation.mappable,
        memory = compilation.memory,
    )
    return outputs, messages

def generate_code(ctx, compilation, source, preprocessed, *, ir_suffix, inputs, more_outputs = {}, host = None):
    """Generates device code for every virtual arch.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File.
      preprocessed: What `preprocess` returned for all of them.
      ir_suffix: The suffix of the compiler's IR for link-time optimisation.
      inputs: What else the compiler reads.
      more_outputs: A dict from a flag of the builder to the suffix of a file that it asks for.
      host: The host toolchain, if the compiler needs its files and environment.

    Returns:
      A struct of `code`, a dict from each virtual arch to a dict of the Files that are made, by "ptx", "ir" and the keys
      of `more_outputs`; and of `messages` and `machine`, as `preprocess` has them.
    """
    code, messages = {}, list(preprocessed.messages)
    for front in compilation.options.front_ends:
        text = preprocessed.files[front.virtual]
        code[front.virtual], more = _codegen(ctx, compilation, source, front, preprocessed = text, ir_suffix = ir_suffix, more_outputs = more_outputs, inputs = inputs, host = host)
        messages += more
    return struct(code = code, machine = preprocessed.machine, messages = messages)
