"""The features `parse_headers` and `layering_check`. Their actions are validations, which no other action waits for."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:features.bzl", "LAYERING_CHECK", "PARSE_HEADERS", "is_on")
load("//cuda/private/actions:layering.bzl", "check_layering")
load("//cuda/private/actions:parse_header.bzl", "parse_header")
load(":header_owners.bzl", "owners_beneath", "public_headers")

visibility("//cuda/...")

def checked_headers(ctx, spec, sources, options):
    """Returns the list of the headers that get actions of their own, given what `sort_sources` returned."""
    if not options.front_ends or not (is_on(ctx, PARSE_HEADERS) or is_on(ctx, LAYERING_CHECK)):
        return []
    return {file: None for file in spec.hdrs + sources.headers if file.extension == "cuh" and not file.is_directory}.keys()

def _layers(ctx, compilation, public):
    deps = compilation.spec.deps + compilation.spec.implementation_deps
    runtime = [ctx.attr._runtime[CcInfo].compilation_context.headers] if hasattr(ctx.attr, "_runtime") else []
    return struct(
        # As in nvcc's own use, no dependency is needed for a header of the toolkit.
        allowed = depset([file for dep in deps for file in public_headers(dep)], transitive = [compilation.toolchain.headers.headers] + runtime),
        own = depset(compilation.spec.hdrs + public.direct_headers + public.direct_textual_headers),
        owners = depset(transitive = owners_beneath(deps)),
    )

def check_headers(ctx, compilation, sources, public, host_side = True):
    """Declares the checks that the target's features ask for.

    Args:
      ctx: The rule's context.
      compilation: The target's compilation; see compilation.bzl.
      sources: What `sort_sources` returned.
      public: What `public_context` returned.
      host_side: False for a target that has only device code.

    Returns:
      A list of File, for the `_validation` output group.
    """
    headers = checked_headers(ctx, compilation.spec, sources, compilation.options)
    sides = (["host"] if host_side else []) + [front.virtual for front in compilation.options.front_ends]
    checks = []
    if is_on(ctx, PARSE_HEADERS):
        checks += [parse_header(ctx, compilation, header, side) for header in headers for side in sides]
    if is_on(ctx, LAYERING_CHECK):
        layers = _layers(ctx, compilation, public)
        checks += [check_layering(ctx, compilation, file, side, layers) for file in sources.cuda + headers for side in sides]
    return checks
