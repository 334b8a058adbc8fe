"""Which precompiled headers a target's compiles are offered under clang.

clang forces a wrapper around the CUDA runtime into every source, and parsing it is most of a small source's time.
One precompiled wrapper for each side serves all targets. A compile uses it only if the builder finds that the
target's flags and macros do not change what it means.
"""

load("//cuda/private:features.bzl", "PRECOMPILED_HEADERS", "is_on")
load("//cuda/private/actions:headers.bzl", "add_headers", "add_toolkit")
load("//cuda/private/actions:host.bzl", "host_forms")
load("//cuda/private/actions:plan.bzl", "is_mappable", "plan_compile")
load("//cuda/private/actions:precompile.bzl", "precompile")
load("//cuda/private/archs:names.bzl", "version_of")
load("//cuda/private/compile:options.bzl", "build_options", "has_own_options")
load("//cuda/private/toolchain:host.bzl", "can_compile_host", "find_host_toolchain")
load(":backend.bzl", "SharedInfo")

visibility("//cuda/...")

# Precompiling costs as much as one compile, and saves most of each.
_SOURCES_WORTH_THEIR_OWN = 3

# The host side is the same for every arch, and every clang and toolkit has this one.
_ANY_ARCH = "compute_80"

def host_side(pic):
    """Returns the name of the host side in one form."""
    return "host.pic" if pic else "host"

def _sides(host, virtual_archs):
    """Returns the name, the step and `pic` of each side."""
    return [(arch, arch + ".preprocess", False) for arch in virtual_archs] + [(host_side(pic), "host", pic) for pic in host_forms(host)]

def precompile_for_all(ctx, toolchain):
    """Declares the wrapper for every side that a target could have.

    Args:
      ctx: The context of the shared target.
      toolchain: The CUDA toolchain.

    Returns:
      The `precompiled` of SharedInfo.
    """
    if not can_compile_host(ctx):
        return {}
    host = find_host_toolchain(ctx, measured = False)

    def add_inputs(args, unused):
        add_toolkit(args, toolchain.headers)
        args.add(unused, format = "--unused-list=%s")
        return [toolchain.headers.headers]

    headers = {}
    for side, step, pic in _sides(host, ["compute_" + version_of(arch) for arch in toolchain.tools.archs]):
        for rdc in [False, True]:
            # A plan for each, since clang may refuse some of the toolkit's archs.
            name = side + (".rdc" if rdc else "")
            options = build_options(ctx, toolchain, host, virtual = _ANY_ARCH if step == "host" else side, rdc = rdc)
            steps = plan_compile(ctx, [step], toolchain = toolchain, host = host, options = options, directory = "plan/" + name, shared = True)
            headers[side, rdc] = precompile(
                ctx,
                name,
                toolchain = toolchain,
                host = host,
                step = steps[step],
                pic = pic,
                add_inputs = add_inputs,
                mappable = is_mappable(host, options),
                shared = True,
            )
    return headers

def precompile_for_target(ctx, compilation, source_count):
    """Chooses the shared headers, or declares the target's own.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compile/compilation.bzl.
      source_count: The number of its CUDA sources.

    Returns:
      A dict from a side to its precompiled header.
    """
    if not is_on(ctx, PRECOMPILED_HEADERS) or compilation.optix_ir:
        return {}
    spec = compilation.spec
    sides = _sides(compilation.host, [front.virtual for front in compilation.options.front_ends])
    shared = ctx.attr._shared[SharedInfo].precompiled
    own_wrapper = has_own_options(spec) and source_count >= _SOURCES_WORTH_THEIR_OWN

    # Only the device side can take precompiled_header; see tools/internal/backend/clang/precompiled_losses.go.
    own_header = spec.precompiled_header and source_count > 1
    return {side: shared.get((side, compilation.options.rdc)) for side, _, _ in sides} | {
        side: precompile(
            ctx,
            side,
            toolchain = compilation.toolchain,
            host = compilation.host,
            step = compilation.steps[step],
            pic = pic,
            add_inputs = lambda args, unused: add_headers(args, compilation, unused),
            mappable = compilation.mappable,
        )
        for side, step, pic in sides
        if own_wrapper or own_header and step != "host"
    }
