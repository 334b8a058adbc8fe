"""cuda_nvrtc_source: a source and its headers inside a program, for NVRTC."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private:library.bzl", "settings_for")
load("//cuda/private/actions:nvrtc.bzl", "nvrtc_check", "nvrtc_embed")
load("//cuda/private/actions:run.bzl", "names_outputs")
load("//cuda/private/compile:headers.bzl", "public_context")
load("//cuda/private/compile:sources.bzl", "check_suffixes", "sort_sources")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/link:device_code.bzl", "NO_DEVICE_CODE")
load(":attributes.bzl", "BASE_ATTRS", "COMMON_ATTRS", "RESOURCE_ATTRS", "RULE_ARGUMENTS")
load(":embedded.bzl", "embedded_library", "embedded_symbol")
load(":runfiles.bzl", "default_info")

visibility("//cuda/...")

def _cuda_nvrtc_source_impl(ctx):
    check_suffixes(ctx)
    spec = spec_of(ctx)
    settings = settings_for(ctx, spec)
    host, symbol = settings["host"], embedded_symbol(ctx)
    sources = sort_sources(ctx, spec.srcs)
    if len(sources.cuda) != 1 or sources.c or sources.objects or sources.libraries or sources.supplied:
        refuse(ctx, "srcs must have one CUDA source, and otherwise only headers. For several, #include them from one file and list them in textual_hdrs.")
    source = sources.cuda[0]
    compilation = struct(
        context = public_context(ctx, spec, host, sources.headers),
        local_defines = [],
        mappable = not names_outputs(spec.copts + spec.defines),
        spec = spec,
        **settings
    )

    # Unlike a compiler, NVRTC has no virtual arch beneath a real one: each defines its own macros.
    archs = [arch for front in settings["options"].front_ends for arch in front.reals or [front.virtual]]
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    definition, program = nvrtc_embed(ctx, compilation, source, tool = ctx.attr._nvrtc, archs = archs, symbol = symbol, header = header)
    checks = [nvrtc_check(ctx, source, program, tool = ctx.attr._nvrtc, arch = arch) for arch in depset(archs).to_list()]
    objects = cc_common.compile(name = ctx.label.name + ".definition", srcs = [definition], **host.cc)[1]
    return [default_info(ctx, [header]), embedded_library(ctx, host, header, objects), NO_DEVICE_CODE, OutputGroupInfo(_validation = checks)]

cuda_nvrtc_source = rule(
    doc = """A source for NVRTC, embedded in the program with the headers that it reads; see [Compiling at run time](generated-code.md#compiling-and-linking-at-run-time).

List it in `deps`, and include `NAME.h`. The build compiles it with NVRTC for each arch, only to find errors.""",
    implementation = _cuda_nvrtc_source_impl,
    attrs = BASE_ATTRS | {
        "archs": COMMON_ATTRS["archs"],
        "compile_memory_mb": RESOURCE_ATTRS["compile_memory_mb"],
        "copts": attr.string_list(doc = "Options for NVRTC, which the program gets too. No flag of the build adds to them."),
        "data": COMMON_ATTRS["data"],
        "defines": attr.string_list(doc = "Macros for the source. They join the options, as do those of `deps`."),
        "deps": attr.label_list(doc = "Libraries whose headers the source includes. None of them is linked.", providers = [CcInfo]),
        "embed": attr.string(doc = "The name of the `CudaNvrtcSource` that `NAME.h` declares.", mandatory = True),
        "includes": attr.string_list(doc = "Include directories, relative to the package."),
        "srcs": attr.label_list(doc = "One CUDA source, and its own headers.", allow_files = True, mandatory = True),
        "textual_hdrs": attr.label_list(doc = "Files with any other suffix that it includes.", allow_files = True),
        "_nvrtc": attr.label(default = "//tools/nvrtc", cfg = "exec", executable = True),
    },
    **RULE_ARGUMENTS
)
