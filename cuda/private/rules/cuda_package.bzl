"""cuda_package: a directory that runs on a machine with only the driver."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("//cuda/private:labels.bzl", "display", "refuse")
load("//cuda/private/actions:run.bzl", "builder_args", "run_builder")
load("//cuda/private/toolchain:types.bzl", "TOOLCHAINS", "find_cuda_toolchain")

visibility("//cuda/...")

_ARCHS = str(Label("//cuda:archs"))

def _for_archs_impl(settings, attr):
    return {_ARCHS: ";".join(attr.archs) or settings[_ARCHS]}

_for_archs = transition(implementation = _for_archs_impl, inputs = [_ARCHS], outputs = [_ARCHS])

_LeftOutInfo = provider("The runfiles that a cc_shared_library beneath a target does not pass on.", fields = {"runfiles": "runfiles"})

_EDGES = ["data", "deps", "dynamic_deps", "implementation_deps"]

def _left_out_impl(_target, ctx):
    edges = [getattr(ctx.rule.attr, name, None) for name in _EDGES]
    found = [dep[_LeftOutInfo].runfiles for edge in edges if type(edge) == "list" for dep in edge if type(dep) == "Target" and _LeftOutInfo in dep]
    if ctx.rule.kind == "cc_shared_library":
        found += [dep[DefaultInfo].default_runfiles for dep in ctx.rule.attr.deps]
    return [_LeftOutInfo(runfiles = ctx.runfiles().merge_all(found))]

_left_out = aspect(implementation = _left_out_impl, attr_aspects = _EDGES)

def _runfile_arg(file):
    return file.short_path + "\t" + file.path

def _add_target(ctx, args, target):
    """Describes a target to the builder, and returns a list of the inputs that this takes."""
    info = target[DefaultInfo]
    executable = info.files_to_run.executable
    files = [executable] if executable else info.files.to_list()
    if not files:
        refuse(ctx, "targets has {}, which builds no file. Name programs and shared libraries.".format(display(target.label)))
    runfiles = info.default_runfiles.merge_all([target[_LeftOutInfo].runfiles] if _LeftOutInfo in target else [])
    links = {paths.join(ctx.workspace_name, link.path): link.target_file for link in runfiles.symlinks.to_list()}
    links |= {link.path: link.target_file for link in runfiles.root_symlinks.to_list()}
    mapping = [info.files_to_run.repo_mapping_manifest] if info.files_to_run.repo_mapping_manifest else []
    for file in files:
        args.add_joined([display(target.label), file], join_with = "\t", format_joined = "--target=%s")
        args.add_all(runfiles.files, map_each = _runfile_arg, format_each = "--runfile=" + ctx.workspace_name + "/%s")
        for place, linked in links.items():
            args.add_joined([place, linked], join_with = "\t", format_joined = "--runfile=%s")
        args.add_all(mapping, format_each = "--repo-mapping=%s")
    return files + mapping + links.values() + [runfiles.files]

def _cuda_package_impl(ctx):
    find_cuda_toolchain(ctx)
    directory = ctx.actions.declare_directory(ctx.label.name)
    args = builder_args(ctx).add_all(ctx.attr.provided_libraries, format_each = "--provided=%s")
    args.add_all(["--nvidia"] if ctx.attr.nvidia_libraries else [])
    inputs = [each for target in ctx.attr.targets for each in _add_target(ctx, args, target)]

    # Path mapping would give the files of two configurations one path.
    run_builder(ctx, "package", args, mnemonic = "CudaPackage", doing = "Packaging", inputs = inputs, outputs = [directory], mappable = False)
    return [DefaultInfo(files = depset([directory]), runfiles = ctx.runfiles([directory]))]

cuda_package = rule(
    doc = """A directory, named after the target, that runs when it is copied to a machine with only NVIDIA's driver.

It holds the programs, the shared libraries under their sonames, and every shared library that those link or load.
See [Shipping](shipping.md#packages).""",
    implementation = _cuda_package_impl,
    attrs = {
        "archs": attr.string_list(
            doc = "Takes the place of `--@rules_fatbin//cuda:archs` for `targets` and all that they depend on. Each item is as in that flag.",
        ),
        "nvidia_libraries": attr.bool(doc = "Whether the package holds the shared libraries of `@cuda`.", default = True),
        "provided_libraries": attr.string_list(
            doc = "Shared libraries that the destination has, such as `libz.so.1` or `libtorch*.so`. The package leaves them out.",
        ),
        "targets": attr.label_list(doc = "Programs and shared libraries.", allow_empty = False, allow_files = True, aspects = [_left_out], cfg = _for_archs, mandatory = True),
        "_enabled": attr.label(default = "//cuda/private:enabled"),
    },
    toolchains = TOOLCHAINS,
)
