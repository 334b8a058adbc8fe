"""Compiles a library and links its device code. The rules and `cuda_common` both build on this."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private/actions:files.bzl", "source_name")
load("//cuda/private/backends:backend.bzl", "foreign_notice", "notices_for")
load("//cuda/private/compile:compilation.bzl", "compile_sources", "new_compilation")
load("//cuda/private/compile:cuda_info.bzl", "CudaInfo", "source_info")
load("//cuda/private/compile:editor.bzl", "editor_info")
load("//cuda/private/compile:header_checks.bzl", "check_headers")
load("//cuda/private/compile:headers.bzl", "public_context")
load("//cuda/private/compile:options.bzl", "replace", "target_options")
load("//cuda/private/compile:output_groups.bzl", "device_output_groups", "source_output_groups")
load("//cuda/private/compile:sources.bzl", "sort_sources")
load("//cuda/private/compile:supplied.bzl", "supplied_units")
load("//cuda/private/link:cc_info.bzl", "cc_info", "hidden_debug_info", "linking_context")
load("//cuda/private/link:device_code.bzl", "NO_DEVICE_CODE", "beneath", "device_code", "held_by", "library_group", "merge")
load("//cuda/private/link:link.bzl", "device_linkopts", "offer_link", "seal")
load("//cuda/private/link:runtime.bzl", "with_one_runtime")
load("//cuda/private/toolchain:host.bzl", "archive", "archive_file", "find_host_toolchain")
load("//cuda/private/toolchain:types.bzl", "find_cuda_toolchain")
load(":labels.bzl", "label_of", "refuse")

visibility("//cuda/...")

def settings_for(ctx, spec):
    """Returns the dict of `toolchain`, `host` and `options` that compiling and linking take as keyword arguments."""
    toolchain, host = find_cuda_toolchain(ctx), find_host_toolchain(ctx)
    return dict(toolchain = toolchain, host = host, options = target_options(ctx, spec, toolchain, host))

def _precompiled(spec, host, file):
    if file.extension in ("a", "lo"):
        return cc_common.create_library_to_link(static_library = file, alwayslink = spec.alwayslink or file.extension == "lo", **host.cc)
    return cc_common.create_library_to_link(dynamic_library = file, **host.cc)

def _relocatable_code(ctx, spec, options, units):
    if not options.rdc or not units:
        return NO_DEVICE_CODE
    label, files = label_of(ctx), {}
    for unit in units:
        for arch, file in unit.device.by_arch.items():
            files.setdefault(arch, []).append(file)
    return device_code(
        covers = [label],
        groups = library_group(label, files, spec.supported_archs),
        has_ir = any([front.lto for front in options.front_ends]),
        # Without this nvlink drops the debug information of the sources that per_file_copts gave -G.
        linkopts = [("-g",)] if any([unit.debugs_alone for unit in units]) else [],
        units = ["{}\t{}".format(label, source_name(unit.source)) for unit in units],
        **{"registered_in_part" if spec.supported_archs else "registered": [file for unit in units for file in unit.registered]}
    )

def _host_output_groups(library):
    if not library:
        return {}
    return dict(
        lib = [archive_file(library)],
        objects = library.objects or library.pic_objects,
        pic_lib = [library.pic_static_library or library.static_library],
        pic_objects = library.pic_objects or library.objects,
        rdc_objects = library.objects or library.pic_objects,
        rdc_pic_objects = library.pic_objects or library.objects,
    )

def build_library(ctx, spec, *, is_program = False, offers_for_deps = False, dynamic_deps = []):
    """Declares all the actions of a library, or of a program's own sources.

    Args:
      ctx: The context of a rule that has `IMPLICIT_ATTRS`.
      spec: What the target asks for.
      is_program: Whether to link all the device code beneath it. A library only offers such a link.
      offers_for_deps: Whether to offer a link even without relocatable code of its own.
      dynamic_deps: A program's cc_shared_library targets.

    Returns:
      A struct of `files`, the list of its default outputs; `cc_info`; `code`, a DeviceCodeInfo; `cuda_info`;
      `output_groups`, a dict; and `editor_info`; and `coverage_notes`, a list of File.
    """
    settings = settings_for(ctx, spec)
    host, options = settings["host"], settings["options"]
    sources = sort_sources(ctx, spec.srcs + ([spec.precompiled_header] if spec.precompiled_header else []))
    if not options.front_ends:
        if is_program:
            refuse(ctx, ("none of its archs is in supported_archs, so it would have no sources. To skip it then, give it a " +
                         "target_compatible_with that selects on @rules_fatbin//cuda/archs; see docs/archs.md."))
        sources = replace(sources, c = [], cuda = [], supplied = [])
    public = public_context(ctx, spec, host, sources.headers)
    compilation = new_compilation(ctx, spec, sources, public = public, **settings)
    objects, units = compile_sources(ctx, compilation, sources)
    groups = source_output_groups(units)
    ptx_objects, ptx_units = supplied_units(ctx, compilation, sources.supplied)
    objects, units = objects + ptx_objects, units + ptx_units
    own_code = _relocatable_code(ctx, spec, options, units)
    checks = check_headers(ctx, compilation, sources, public) + [file for unit in units for file in unit.registered]
    checks += notices_for(ctx, options) if units else []

    # A device link names every relocatable object, and may come after their archive on the host linker's command line.
    library = None
    if units or sources.c or sources.objects:
        library = archive(host, ctx.label.name, objects, alwayslink = spec.alwayslink or bool(own_code.covers))
    libraries = ([library] if library else []) + [_precompiled(spec, host, file) for file in sources.libraries]

    deps = spec.deps + spec.implementation_deps
    code = merge([own_code, device_linkopts(spec), hidden_debug_info(spec, host), beneath(deps), held_by(dynamic_deps)])
    checks += [foreign_notice(ctx)] if code.has_foreign else []
    linked = []
    if is_program:
        sealed = seal(ctx, code, linking_context(ctx, spec, libraries), **settings)
        linking = with_one_runtime(ctx, spec, sealed.linking_context)
        info = cc_info(ctx, spec, host, public, linking, hidden = code.hidden_debug_info.to_list(), without_deps = linking != sealed.linking_context)
        code, checks, linked = sealed.code, checks + sealed.checks, sealed.cubins
    else:
        offer = []
        if code.covers and (options.rdc or offers_for_deps):
            offer, code = offer_link(ctx, code, has_own_code = bool(own_code.covers), **settings)
        info = cc_info(ctx, spec, host, public, linking_context(ctx, spec, libraries, offer))
    cuda_info = CudaInfo(sources = [source_info(unit.source, unit.device, unit.fatbin) for unit in units])
    return struct(
        cc_info = info,
        code = code,
        coverage_notes = [file for unit in units for form in unit.forms for file in form.notes],
        cuda_info = cuda_info,
        editor_info = editor_info(compilation),
        files = [archive_file(library)] if library else [],
        output_groups = groups | _host_output_groups(library) | device_output_groups(ctx, settings["toolchain"], cuda_info.sources, linked) | {"_validation": checks},
    )

def library_providers(ctx, library):
    """Returns all providers but DefaultInfo for what `build_library` returned."""
    return [
        library.cc_info,
        library.code,
        library.cuda_info,
        library.editor_info,
        OutputGroupInfo(**library.output_groups),
        coverage_common.instrumented_files_info(
            ctx,
            source_attributes = ["srcs", "hdrs"],
            dependency_attributes = ["deps", "implementation_deps", "data"],
            metadata_files = library.coverage_notes,
        ),
    ]
