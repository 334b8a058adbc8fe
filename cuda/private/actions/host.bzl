"""CudaHost: compiles the host side of a source. It names the fatbin by symbol, so it runs beside the device actions."""

load(":files.bzl", "declare_for", "source_name")
load(":messages.bzl", "hold_messages", "message_files")
load(":run.bzl", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def compile_host(ctx, compilation, source, *, text, pic, add_inputs, compared = False):
    """Compiles one form of a source's host object.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source: The File of the source.
      text: The File that the compiler is given: the source, or the C++ that it was translated to.
      pic: Whether the object is position-independent.
      add_inputs: A function that is given the Args and the File that will list unused inputs. It names what
        else the compiler reads, and returns those inputs.
      compared: Whether its warnings, and the headers that it takes from the machine, are compared with the device side's.

    Returns:
      A struct of `pic`; the File `object`; `notes`, the list of its coverage notes; and `messages` and `machine`, as `preprocess` has them.
    """
    stem = source.basename + (".pic" if pic else "")
    output, unused = declare_for(ctx, source, stem + ".o"), declare_for(ctx, source, stem + ".unused")
    notes = [declare_for(ctx, source, stem + ".gcno")] if compilation.host.instrumented else []
    args = builder_args(ctx)
    args.add(text, format = "--source=%s")
    args.add(source_name(source), format = "--source-name=%s")
    args.add(compilation.steps["host"], format = "--step=%s")
    args.add_all(notes, format_each = "--gcno=%s")
    if pic:
        args.add("--pic")
    messages = hold_messages(ctx, compilation, args, source, "compile", "host") if compared else []
    machine = [declare_for(ctx, source, "host.machine")] if compared else []
    args.add_all(machine, format_each = "--machine-headers=%s")
    run_builder(
        ctx,
        "host",
        args,
        mnemonic = "CudaHost",
        doing = "Compiling {} (host)".format(source.short_path),
        inputs = [text, compilation.steps["host"]] + add_tools(args, compilation.toolchain, "read", compilation.host) + add_inputs(args, unused),
        outputs = [output, unused] + notes + machine + message_files(messages),
        host = compilation.host,
        # Instrumented code holds the path of its object.
        mappable = compilation.mappable and not notes,
        unused_inputs_list = unused,
    )
    return struct(machine = machine, messages = messages, notes = notes, object = output, pic = pic)

def host_forms(host):
    """Returns the values of `pic` for which the C++ toolchain would compile, that of programs first."""
    return ([False] if host.nopic else []) + ([True] if host.pic else [])
