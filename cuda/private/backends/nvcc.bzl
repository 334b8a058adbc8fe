"""All that the rules do differently for nvcc. tools/internal/backend/nvcc runs these actions."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:features.bzl", "DEVICE_DEBUG", "NVCC_ALLOW_UNSUPPORTED_COMPILER", "NVCC_EXTENDED_LAMBDA", "NVCC_RELAXED_CONSTEXPR")
load("//cuda/private/actions:codegen.bzl", "generate_code")
load("//cuda/private/actions:files.bzl", "add_source", "declare_for")
load("//cuda/private/actions:headers.bzl", "add_toolkit")
load("//cuda/private/actions:host.bzl", "compile_host", "host_forms")
load("//cuda/private/actions:messages.bzl", "hold_messages", "message_files")
load("//cuda/private/actions:preprocess.bzl", "in_groups", "preprocess")
load("//cuda/private/actions:run.bzl", "add_tools", "builder_args", "run_builder")
load(":backend.bzl", "new_backend")

visibility("//cuda/...")

# Nine in ten of the toolkit's headers are Thrust, CUB and libcu++, and each one costs a sandbox some time.
_CCCL_DIRECTORIES = ["/include/{}/".format(name) for name in ["cccl", "cub", "cuda", "thrust"]]

def _without_cccl(context):
    return cc_common.create_compilation_context(
        headers = depset([file for file in context.headers.to_list() if not any([name in file.path for name in _CCCL_DIRECTORIES])]),
        includes = context.includes,
        system_includes = depset(transitive = [context.system_includes, context.external_includes]),
    )

def _translate(ctx, compilation, source, preprocessed):
    """Runs cudafe++, and returns the C++, its key, and the messages that wait."""
    step = compilation.steps["host.translate"]
    text, key = declare_for(ctx, source, source.basename + ".cpp"), declare_for(ctx, source, source.basename + ".key")
    args = builder_args(ctx)
    add_source(args, source)
    for name, file in {"key": key, "preprocessed": preprocessed, "step": step}.items():
        args.add(file, format = "--" + name + "=%s")
    messages = hold_messages(ctx, compilation, args, source, "translate", "host")
    run_builder(
        ctx,
        "translate",
        args,
        mnemonic = "CudaTranslate",
        doing = "Translating {} (host)".format(source.short_path),
        inputs = [preprocessed, step] + add_tools(args, compilation.toolchain, "parse_host") + compilation.spec.inputs,
        outputs = [text, key] + message_files(messages),
        mappable = compilation.mappable,
    )
    return text, key, messages

def _renamed(ctx, source, file, name):
    link = declare_for(ctx, source, name)
    ctx.actions.symlink(output = link, target_file = file)
    return link

def _compile_host(ctx, compilation, source, generated, stub_headers):
    preprocessed = preprocess(ctx, compilation, source, [["host"]], suffix = ".ii")
    text, text_key, messages = _translate(ctx, compilation, source, preprocessed.files["host"])
    newest = generated.code.values()[-1]

    # Under fixed names, an equal stub from a newly added arch does not compile the host side again.
    stub, stub_key = _renamed(ctx, source, newest["stub"], "launch_stub.inc"), _renamed(ctx, source, newest["stub-key"], "launch_stub.key")

    # Where line numbers do not matter, the action calls the text and the stub unused, and their keys stand for them.
    def add_inputs(args, unused):
        args.add(stub, format = "--stub=%s")
        args.add_all([text, stub], format_each = "--header=%s")
        args.add(unused, format = "--unused-list=%s")
        add_toolkit(args, stub_headers)
        return [stub, stub_key, text_key, stub_headers.headers] + compilation.spec.inputs

    return struct(
        forms = [compile_host(ctx, compilation, source, text = text, pic = pic, add_inputs = add_inputs) for pic in host_forms(compilation.host)],
        machine = preprocessed.machine,
        messages = preprocessed.messages + messages,
        to_verify = {"preprocessed": preprocessed.files["host"], "stub": newest["stub"], "translate-step": compilation.steps["host.translate"]},
    )

def _generate_device(ctx, compilation, source, host_side):
    # The host side needs the newest arch's stub, and compiling it then takes about as long as preprocessing
    # five times. So five older archs can be preprocessed one after another without making the build longer.
    archs = [front.virtual for front in compilation.options.front_ends]
    groups = in_groups(archs[:-1], 5 if host_side else 1) + [archs[-1:]]

    # This option copies source lines into the PTX, so it alone needs the sources themselves.
    quotes_source = any(["-src-in-ptx" in words or "--source-in-ptx" in words for words in compilation.options.lists.values()])
    return generate_code(
        ctx,
        compilation,
        source,
        preprocess(ctx, compilation, source, groups, suffix = ".ii"),
        ir_suffix = ".ltoir",
        inputs = [source, compilation.context.headers] if quotes_source else [],
        # Only one arch's stub is used. All write one, so that an arch's action is the same in every arch list.
        more_outputs = {} if compilation.optix_ir else {"stub": ".stub", "stub-key": ".stub.key"},
        splits = True,
    )

def nvcc_backend(tools, headers):
    """Returns the back end.

    Args:
      tools: The toolkit's ToolsInfo.
      headers: The CcCompilationContext of the toolkit's headers.

    Returns:
      What `new_backend` does.
    """
    cicc, stub_headers = {"cicc": tools.cicc, "libdevice": tools.libdevice}, _without_cccl(headers)
    return new_backend(
        name = "nvcc",
        tools = {"codegen": cicc, "parse_device": cicc, "parse_host": {"cudafe": tools.cudafe}, "plan": {"nvcc": tools.nvcc}, "read": {}, "verify": {"cudafe": tools.cudafe}},
        files = depset(),
        feature_options = {
            DEVICE_DEBUG: ["-G"],
            NVCC_ALLOW_UNSUPPORTED_COMPILER: ["--allow-unsupported-compiler"],
            NVCC_EXTENDED_LAMBDA: ["--extended-lambda"],
            NVCC_RELAXED_CONSTEXPR: ["--expt-relaxed-constexpr"],
        },
        plan_flags = [],
        host_steps = struct(all = ["host.preprocess", "host.translate", "host"], parse = "host.translate", read = "host.preprocess"),
        generate_device = _generate_device,
        compile_host = lambda ctx, compilation, source, generated: _compile_host(ctx, compilation, source, generated, stub_headers),
        more_host_objects = lambda _ctx, _compilation, _sources: [],
        # cicc writes precompiled headers, and crashes when it is given one.
        precompile = lambda _ctx, _compilation, _count: {},
        shared = lambda _ctx, _toolchain: {},
    )
