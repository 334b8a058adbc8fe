"""CudaGlue: the host side of a device link."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private/toolchain:host.bzl", "in_both_forms")
load(":files.bzl", "add_source", "declare", "declare_for")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def compile_glue(host, name, sources):
    """Compiles generated C once, in a form that suits programs and shared libraries.

    Args:
      host: The host toolchain.
      name: A name for the objects' directory.
      sources: A list of File.

    Returns:
      A CcCompilationOutputs.
    """

    # Users cannot act on a warning here, and the symbols must be in the archive's index whatever the archiver.
    _, outputs = cc_common.compile(name = name, srcs = sources, user_compile_flags = ["-w", "-fno-lto"], **host.cc)
    return in_both_forms(host, outputs.pic_objects or outputs.objects)

def write_entries(ctx, source, has_entries = True):
    """Writes the C that registers a source whose object does not, or that has no object.

    Args:
      ctx: The rule's context.
      source: The File.
      has_entries: Whether an object lists the source's names in clang's offload entries.

    Returns:
      The File.
    """
    output = declare_for(ctx, source, source.basename + ".entries.c")
    args = builder_args(ctx).add_all([] if has_entries else ["--none"])
    add_source(args, source)
    run_builder(ctx, "entries", args, mnemonic = "CudaGlue", doing = "Registering " + source.short_path, inputs = [], outputs = [output])
    return output

def glue(ctx, *, toolchain, host, directory, code, fatbin, results, errors, offered):
    """Writes and compiles what registers a device link with the runtime.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      directory: Where the link's files go.
      code: The closure's DeviceCodeInfo.
      fatbin: The linked fatbin.
      results: The Files that say how each arch's link ended.
      errors: Messages that must fail the host link of whoever uses this link.
      offered: Whether a library offers the link.

    Returns:
      A struct of `objects`, a list of CcCompilationOutputs, and `claims`, the one File among them
      that collides with any other link of the same libraries.
    """
    source = declare(ctx, directory + "/register.c")
    objects = {name: declare(ctx, "{}/{}.o".format(directory, name)) for name in ["claims", "cudadevrt", "image"]}
    inputs = {"device-runtime": toolchain.device_runtime, "fatbin": fatbin}
    args = builder_args(ctx)
    for name, file in (inputs | objects).items():
        args.add(file, format = "--" + name + "=%s")
    args.add(host.cpu, format = "--cpu=%s")
    args.add_all(code.units, format_each = "--unit=%s")
    args.add_all(code.covers, format_each = "--covers=%s")
    args.add_all(code.sealed, format_each = "--sealed=%s")
    args.add_all(code.topmost if offered else code.covers, format_each = "--exclusive=%s")
    args.add_all(code.pulls, format_each = "--pull=%s")
    args.add_all(results, format_each = "--result=%s")
    args.add_all(errors, format_each = "--error=%s")
    run_builder(
        ctx,
        "glue",
        args,
        mnemonic = "CudaGlue",
        doing = "Registering linked device code",
        inputs = inputs.values() + results,
        outputs = [source] + objects.values(),
    )
    return struct(
        claims = objects["claims"],
        objects = [compile_glue(host, "{}.d{}".format(ctx.label.name, directory), [source]), in_both_forms(host, objects.values())],
    )
