"""CudaCodegen: compiles one preprocessed source for one virtual arch. CudaTrace times that."""

load("//cuda/private/archs:names.bzl", "number_of")
load(":files.bzl", "add_source", "declare_for")
load(":messages.bzl", "hold_messages", "message_files")
load(":resources.bzl", "threads_for")
load(":run.bzl", "add_precompiled", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def _is_steady_with_threads(compilation, front):
    # IR would record the count of threads. From compute_100, nvcc 13.0 with threads writes other PTX from run to run.
    return not front.lto and not compilation.optix_ir and number_of(front.virtual) < 100

def _compiler_args(ctx, compilation, source, front, *, preprocessed, inputs, host):
    """Returns the Args and the inputs that every run of the compiler has."""
    step = compilation.steps[front.virtual + ".codegen"]
    args = builder_args(ctx)
    add_source(args, source)
    args.add(preprocessed, format = "--preprocessed=%s").add(step, format = "--step=%s")
    tools = add_tools(args, compilation.toolchain, "codegen", host) + add_precompiled(args, compilation.precompiled.get(front.virtual))
    return args, [preprocessed, step] + tools + compilation.spec.inputs + inputs

def _codegen(ctx, compilation, source, front, *, ir_suffix, more_outputs, splits, **compiler):
    suffixes = more_outputs | {
        "ir": front.lto and ir_suffix,
        "ptx": (front.ptx or not front.lto) and (".optixir" if compilation.optix_ir else ".ptx"),
    }
    outputs = {kind: declare_for(ctx, source, front.virtual + suffix) for kind, suffix in sorted(suffixes.items()) if suffix}
    args, inputs = _compiler_args(ctx, compilation, source, front, **compiler)
    for name, file in outputs.items():
        args.add(file, format = "--" + name + "=%s")
    messages = hold_messages(ctx, compilation, args, source, "codegen", front.virtual)
    run_builder(
        ctx,
        "codegen",
        args,
        mnemonic = "CudaCodegen",
        doing = "Compiling {} ({})".format(source.short_path, front.virtual),
        inputs = inputs,
        outputs = outputs.values() + message_files(messages),
        host = compiler["host"],
        mappable = compilation.mappable,
        threads = threads_for(ctx, compilation.options, "cicc", adds_option = _is_steady_with_threads(compilation, front)) if splits else 1,
    )
    return outputs, messages

def _trace(ctx, compilation, source, front, **compiler):
    """A trace differs in every run, so it has an action of its own, which only the output group `time_trace` asks for."""
    output = declare_for(ctx, source, front.virtual + ".trace.json")
    args, inputs = _compiler_args(ctx, compilation, source, front, **compiler)
    step = compilation.steps.get(front.reals[-1] + ".assemble") if front.reals else None
    if step:
        ptxas = compilation.toolchain.tools.ptxas
        args.add(step, format = "--assemble-step=%s").add(ptxas, format = "--ptxas=%s").add_all(compilation.named_inputs, format_each = "--named=%s")
        inputs += [step, ptxas]
    run_builder(
        ctx,
        "trace",
        args,
        mnemonic = "CudaTrace",
        doing = "Tracing {} ({})".format(source.short_path, front.virtual),
        inputs = inputs,
        outputs = [output],
        host = compiler["host"],
        mappable = compilation.mappable,
    )
    return output

def generate_code(ctx, compilation, source, preprocessed, *, ir_suffix, inputs, more_outputs = {}, host = None, splits = False):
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
      splits: Whether the compiler can use several threads.

    Returns:
      A struct of `code`, a dict from each virtual arch to a dict of the Files that are made, by "ptx", "ir" and the keys
      of `more_outputs`; of `trace`, the File of the newest arch's time trace; and of `messages` and `machine`, as `preprocess` has them.
    """
    code, messages = {}, list(preprocessed.messages)
    for front in compilation.options.front_ends:
        compiler = dict(host = host, inputs = inputs, preprocessed = preprocessed.files[front.virtual])
        code[front.virtual], more = _codegen(ctx, compilation, source, front, ir_suffix = ir_suffix, more_outputs = more_outputs, splits = splits, **compiler)
        messages += more
    newest = compilation.options.front_ends[-1]
    trace = _trace(ctx, compilation, source, newest, host = host, inputs = inputs, preprocessed = preprocessed.files[newest.virtual])
    return struct(code = code, machine = preprocessed.machine, messages = messages, trace = trace)
