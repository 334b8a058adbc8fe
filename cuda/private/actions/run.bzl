"""The one place that runs the builder."""

load("//cuda/private:labels.bzl", "display")
load("//cuda/private:toolchain.bzl", "BUILDER_TOOLCHAIN_TYPE", "CUDA_TOOLCHAIN_TYPE")

# The first two figures leave a margin over the peaks in docs/performance.md. A link holds all its inputs at once.
# Bazel takes only top-level functions here.
def _light(_os, _inputs):
    return {"cpu": 1, "memory": 250}

def _compiler(_os, _inputs):
    return {"cpu": 1, "memory": 1000}

def _linker(_os, inputs):
    return {"cpu": 1, "memory": 500 + 4 * inputs}

_RESOURCES = {"CudaAssemble": _compiler, "CudaCodegen": _compiler, "CudaDeviceLink": _linker, "CudaHost": _compiler}

def builder_args(ctx):
    """Returns the Args for `run_builder`."""
    return ctx.actions.args().use_param_file("--params=%s").set_param_file_format("multiline")

def add_clang(args, toolchain):
    """Selects clang, if it is the compiler."""
    if toolchain.clang:
        args.add(toolchain.clang, format = "--clang=%s")
        args.add(toolchain.tools.version, format = "--toolkit-version=%s")

def names_outputs(words):
    """Returns whether any of the words has a path in the output tree, which path mapping would not rewrite."""
    return any(["bazel-out/" in word for word in words])

def run_builder(ctx, verb, args, *, mnemonic, doing, inputs, outputs, host = None, mappable = True, unused_inputs_list = None):
    """Declares an action.

    Args:
      ctx: The rule's context.
      verb: The builder's verb.
      args: Its arguments, from `builder_args`.
      mnemonic: The action's kind.
      doing: The progress message, less the target.
      inputs: A list of File and of depset of File.
      outputs: A list of File. The first is the main one.
      host: The host toolchain, if the action runs a compiler that reads its files and environment.
      mappable: False if a string among the arguments holds a path in the output tree.
      unused_inputs_list: An output that lists the inputs that were not read.
    """
    common = ctx.actions.args().add(verb)
    common.add(display(ctx.label), format = "--label=%s")
    common.add(outputs[0], format = "--output=%s")
    if "cuda_verbose" in ctx.features:
        common.add("--verbose")
    ctx.actions.run(
        executable = ctx.toolchains[BUILDER_TOOLCHAIN_TYPE].builder,
        arguments = [common, args],
        inputs = depset(
            [file for file in inputs if type(file) == "File"],
            transitive = [files for files in inputs if type(files) == "depset"] + ([host.files] if host else []),
        ),
        outputs = outputs,
        env = host.env if host else {},
        use_default_shell_env = bool(host),
        execution_requirements = {"supports-path-mapping": "1"} if mappable else {},
        mnemonic = mnemonic,
        progress_message = doing + " for %{label}",
        resource_set = _RESOURCES.get(mnemonic, _light),
        toolchain = CUDA_TOOLCHAIN_TYPE,
        unused_inputs_list = unused_inputs_list,
    )
