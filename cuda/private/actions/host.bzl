"""CudaHost: the host side of a source. It names the fatbin by symbol, so it runs beside the device actions."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":files.bzl", "add_source", "declare_for", "source_name")
load(":glue.bzl", "compile_glue")
load(":headers.bzl", "add_headers")
load(":preprocess.bzl", "preprocess")
load(":run.bzl", "add_clang", "builder_args", "run_builder")

def _host_args(ctx, compilation, source):
    args = builder_args(ctx)
    add_source(args, source)
    args.add(compilation.steps["host"], format = "--step=%s")
    return args

def compile_host_with_nvcc(ctx, compilation, stubs):
    """Runs cudafe++ on each source, and the C++ toolchain on what it writes.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      stubs: A dict from each source to the launch stub of its newest arch.

    Returns:
      A list of CcCompilationOutputs.
    """
    cudafe, params = compilation.toolchain.tools.cudafe, compilation.steps["host.params"]

    # Only the launch stub has includes left, unless --copt forces one in.
    forces_include = any([flag.startswith(("-include", "--include", "-imacros")) for flag in compilation.host.flags])
    contexts = [compilation.context, compilation.toolchain.headers] if forces_include else [compilation.toolchain.stub_headers]
    outputs = []
    for source, stub in stubs.items():
        text = preprocess(ctx, compilation, source, ["host"])["host"].text
        code = declare_for(ctx, source, source.basename + ".cpp")
        args = _host_args(ctx, compilation, source)
        args.add(cudafe, format = "--cudafe=%s")
        args.add(text, format = "--text=%s")
        run_builder(
            ctx,
            "host",
            args,
            mnemonic = "CudaHost",
            doing = "Compiling {} (host)".format(source.short_path),
            inputs = [cudafe, compilation.steps["host"], text],
            outputs = [code],
            mappable = compilation.mappable,
        )

        # Under a fixed name, an equal stub from a newly added arch does not compile the host side again.
        included = declare_for(ctx, source, "launch_stub.inc")
        ctx.actions.symlink(output = included, target_file = stub)

        # One call for each source, or each would wait for the stubs of all.
        outputs.append(cc_common.compile(
            name = "{}/{}".format(ctx.label.name, source_name(source)),
            srcs = [code],
            additional_inputs = [included, params] + compilation.inputs,
            compilation_contexts = contexts,
            user_compile_flags = ["@" + params.path],
            **compilation.host.cc
        )[1])
    return outputs

def _compile_with_clang(ctx, compilation, source, pic):
    stem = source.basename + (".pic" if pic else "")
    output, unused = declare_for(ctx, source, stem + ".o"), declare_for(ctx, source, stem + ".unused")
    args = _host_args(ctx, compilation, source)
    add_clang(args, compilation.toolchain)
    if pic:
        args.add("--pic")
    run_builder(
        ctx,
        "host",
        args,
        mnemonic = "CudaHost",
        doing = "Compiling {} (host)".format(source.short_path),
        inputs = [source, compilation.steps["host"]] + add_headers(args, compilation, unused),
        outputs = [output, unused],
        host = compilation.host,
        mappable = compilation.mappable,
        unused_inputs_list = unused,
    )
    return output

def _write_entries(ctx, source):
    output = declare_for(ctx, source, source.basename + ".entries.c")
    args = builder_args(ctx)
    add_source(args, source)
    run_builder(ctx, "entries", args, mnemonic = "CudaGlue", doing = "Registering " + source.short_path, inputs = [], outputs = [output])
    return output

def compile_host_with_clang(ctx, compilation, sources):
    """Compiles each source's host side with clang, in the forms that the C++ toolchain would.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see rules/compile.bzl.
      sources: A list of File.

    Returns:
      A list of CcCompilationOutputs.
    """
    host = compilation.host
    outputs = [cc_common.create_compilation_outputs(
        objects = depset([_compile_with_clang(ctx, compilation, source, pic = False) for source in sources]) if host.nopic else None,
        pic_objects = depset([_compile_with_clang(ctx, compilation, source, pic = True) for source in sources]) if host.pic else None,
    )]
    if compilation.options.rdc and compilation.toolchain.new_offload_driver:
        outputs.append(compile_glue(host, ctx.label.name + ".entries", [_write_entries(ctx, source) for source in sources]))
    return outputs
