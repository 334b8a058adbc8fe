"""All that the rules do differently for clang. tools/internal/backend/clang runs these actions."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//cuda/private:features.bzl", "DEVICE_DEBUG")
load("//cuda/private/actions:codegen.bzl", "generate_code")
load("//cuda/private/actions:glue.bzl", "compile_glue", "write_entries")
load("//cuda/private/actions:headers.bzl", "add_headers")
load("//cuda/private/actions:host.bzl", "compile_host", "host_forms")
load("//cuda/private/actions:preprocess.bzl", "in_groups", "preprocess")
load("//cuda/private/actions:run.bzl", "add_precompiled", "add_tools", "builder_args", "run_builder")
load(":backend.bzl", "new_backend")
load(":clang_precompiled.bzl", "host_side", "precompile_for_all", "precompile_for_target")
load(":find_clang.bzl", "find_clang")

visibility("//cuda/...")

def _generate_device(ctx, compilation, source, toolkit_headers):
    # The archs of a group take turns, and code generation waits for them all, so groups are small.
    groups = in_groups([front.virtual for front in compilation.options.front_ends], 3)
    packs = preprocess(ctx, compilation, source, groups, suffix = ".pack", codegen_headers = [toolkit_headers.list])

    # The source is in the pack too, but clang's driver looks for it on the disk.
    return generate_code(ctx, compilation, source, packs, ir_suffix = ".bc", inputs = [toolkit_headers.files, source], host = compilation.host)

def _compile_host(ctx, compilation, source, _generated):
    wanted = host_forms(compilation.host)

    def compile_form(pic):
        precompiled = compilation.precompiled.get(host_side(pic))
        add_inputs = lambda args, unused: add_headers(args, compilation, unused) + add_precompiled(args, precompiled)
        return compile_host(ctx, compilation, source, text = source, pic = pic, add_inputs = add_inputs, compared = pic == wanted[0])

    forms = [compile_form(pic) for pic in wanted]
    return struct(forms = forms, machine = forms[0].machine, messages = forms[0].messages, to_verify = {})

def _register_entries(ctx, compilation, sources):
    """Adds the registration code that the new offload driver leaves out of a relocatable object."""
    if not compilation.options.rdc:
        return []
    return [compile_glue(compilation.host, ctx.label.name + ".entries", [write_entries(ctx, source) for source in sources])]

def _shared(ctx, toolchain):
    notice = ctx.actions.declare_file("version_notice")
    args = builder_args(ctx)
    inputs = add_tools(args, toolchain, "read")
    run_builder(ctx, "notice", args, mnemonic = "CudaVersions", doing = "Comparing the versions of clang and CUDA", inputs = inputs, outputs = [notice])
    return {"notices": {"-Wno-unknown-cuda-version": notice}, "precompiled": precompile_for_all(ctx, toolchain)}

def _source_path(file):
    return file.path if file.is_source else None

def _toolkit_headers(ctx, headers):
    """Thrust's headers are megabytes, which every pack would hold again. A generated header's path may be mapped, so it is packed."""
    names = ctx.actions.declare_file(ctx.label.name + ".headers")
    ctx.actions.write(names, ctx.actions.args().set_param_file_format("multiline").add_all(headers.headers, map_each = _source_path, expand_directories = False))
    return struct(files = headers.headers, list = names)

def clang_backend(ctx, tools, headers):
    """Returns the back end.

    Args:
      ctx: The context of a `cuda_toolchain`.
      tools: The toolkit's ToolsInfo.
      headers: The CcCompilationContext of the toolkit's headers.

    Returns:
      What `new_backend` does.
    """
    program, files = find_clang(ctx)
    new_driver = ctx.attr._offload_driver[BuildSettingInfo].value == "new"
    clang = {"clang": program}
    generator = clang | {"libdevice": tools.libdevice}
    toolkit_headers = _toolkit_headers(ctx, headers)
    return new_backend(
        name = "clang",
        tools = {"codegen": generator, "link_ir": generator, "parse_device": clang, "parse_host": clang, "plan": clang, "read": clang, "verify": {}},
        files = files,
        feature_options = {DEVICE_DEBUG: ["-G"]},
        plan_flags = ["--toolkit-arch=" + arch for arch in tools.archs] + (["--offload-entries"] if new_driver else []),
        host_steps = struct(all = ["host"], parse = "host", read = "host"),
        generate_device = lambda ctx, compilation, source, _host_side: _generate_device(ctx, compilation, source, toolkit_headers),
        compile_host = _compile_host,
        more_host_objects = _register_entries if new_driver else (lambda _ctx, _compilation, _sources: []),
        precompile = precompile_for_target,
        shared = _shared,
    )
