"""The one place that runs the builder."""

load("//cuda/private:features.bzl", "MEASURE_MEMORY", "VERBOSE", "is_on")
load("//cuda/private:labels.bzl", "label_of")
load("//cuda/private/toolchain:types.bzl", "BUILDER_TOOLCHAIN_TYPE", "CUDA_TOOLCHAIN_TYPE")
load(":resources.bzl", "resources")

visibility("//cuda/...")

def builder_args(ctx):
    """Returns the Args for `run_builder`."""
    return ctx.actions.args().use_param_file("--params=%s").set_param_file_format("shell")

def add_tools(args, toolchain, purpose, host = None):
    """Selects the back end, and names the programs that it needs for one purpose.

    Args:
      args: The action's Args.
      toolchain: The CUDA toolchain.
      purpose: A key of the back end's `tools`.
      host: The host toolchain, if the action is given its files. Its compiler is then the tool "cc".

    Returns:
      The inputs that this needs.
    """
    backend = toolchain.backend
    tools = backend.tools[purpose]
    args.add(backend.name, format = "--backend=%s")
    args.add(toolchain.tools.version, format = "--toolkit-version=%s")
    for name, tool in (tools | ({"cc": host.compiler} if host else {})).items():
        args.add(tool, format = "--tool=" + name + "\t%s")
    return [tool for tool in tools.values() if type(tool) == "File"] + [backend.files]

def add_precompiled(args, precompiled):
    """Names a precompiled header.

    Args:
      args: The action's Args.
      precompiled: What `precompile` returned, or None.

    Returns:
      The list of its Files.
    """
    if not precompiled:
        return []
    args.add(precompiled.header, format = "--pch=%s")
    args.add(precompiled.facts, format = "--pch-facts=%s")
    return [precompiled.header, precompiled.facts]

def names_outputs(words):
    """Returns whether any of the words has a path in the output tree, which path mapping would not rewrite."""
    return any(["bazel-out/" in word for word in words])

def run_builder(ctx, verb, args, *, mnemonic, doing, inputs, outputs, host = None, mappable = True, threads = 1, unused_inputs_list = None):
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
      threads: What `threads_for` returned, if the action runs a tool that can use several.
      unused_inputs_list: An output that lists the inputs that were not read.
    """
    common = ctx.actions.args().add(verb)
    common.add(label_of(ctx), format = "--label=%s")
    common.add_all(outputs[:1], format_each = "--output=%s", expand_directories = False)
    if is_on(ctx, VERBOSE):
        common.add("--verbose")
    common.add(doing, format = "--doing=%s")
    if threads > 1:
        common.add(threads, format = "--threads=%s")
    declared = resources(ctx, mnemonic, threads)
    if is_on(ctx, MEASURE_MEMORY):
        # No action reads this file. tools/report reads its name and its size.
        peak = ctx.actions.declare_file("{}.{}of{}.peak".format(outputs[0].basename, declared.memory, declared.setting), sibling = outputs[0])
        common.add(peak, format = "--peak=%s")
        outputs = outputs + [peak]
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
        resource_set = declared.resource_set,
        toolchain = CUDA_TOOLCHAIN_TYPE,
        unused_inputs_list = unused_inputs_list,
    )
