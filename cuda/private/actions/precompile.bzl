"""CudaPrecompile: precompiles the headers that one side forces into every source."""

load(":files.bzl", "declare")
load(":run.bzl", "add_precompiled", "add_tools", "builder_args", "run_builder")

visibility("//cuda/...")

def precompile(ctx, name, *, toolchain, host, step, pic, add_inputs, mappable, shared = False):
    """Precompiles for one side.

    Args:
      ctx: The rule's context.
      name: The stem of the files.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      step: The plan's File for the step that reads sources on that side.
      pic: Whether it is for position-independent host code.
      add_inputs: As for `compile_host`.
      mappable: Whether the step's flags survive path mapping.
      shared: Whether it is for all targets.

    Returns:
      A struct of the Files `header` and `facts`. By the facts, each compile decides whether the header fits it.
    """
    made = struct(facts = declare(ctx, "pch/" + name + ".facts"), header = declare(ctx, "pch/" + name + ".pch"))
    unused = declare(ctx, "pch/" + name + ".unused")
    args = builder_args(ctx).add(step, format = "--step=%s")
    args.add_all([flag for flag, wanted in {"--pic": pic, "--shared": shared}.items() if wanted])
    run_builder(
        ctx,
        "precompile",
        args,
        mnemonic = "CudaPrecompile",
        doing = "Precompiling headers ({})".format(name),
        inputs = [step] + add_tools(args, toolchain, "codegen", host) + add_inputs(args, unused),
        outputs = add_precompiled(args, made) + [unused],
        host = host,
        mappable = mappable,
        unused_inputs_list = unused,
    )
    return made
