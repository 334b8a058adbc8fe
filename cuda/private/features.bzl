"""The features that the rules read themselves. docs/flags.md describes each."""

visibility("//cuda/...")

_ON_BY_DEFAULT = ["cuda_precompiled_headers", "cuda_verify", "nvcc_extended_lambda", "nvcc_relaxed_constexpr"]

def is_on(ctx, feature):
    """Returns whether a feature is on for the target."""
    return (feature in ctx.features or feature in _ON_BY_DEFAULT) and feature not in ctx.disabled_features
