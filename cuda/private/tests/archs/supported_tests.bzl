"""What `supported_archs` leaves of a build's archs, and which sources a pattern of `per_file_copts` names."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:front_ends.bzl", "parse_archs")
load("//cuda/private/archs:supported.bzl", "narrow")
load("//cuda/private/compile:per_file.bzl", "matches")
load("//cuda/private/toolkit:releases.bzl", "best_variant", "release_facts")

visibility("//cuda/...")

_TOOLKIT = struct(native_archs = ["sm_89"], **release_facts("13.0"))

def _spell(front):
    return front.virtual + ":" + ",".join(front.reals + ([front.virtual] if front.ptx else []))

def _narrow(ctx):
    env = unittest.begin(ctx)
    for archs, patterns, left in [
        ("sm_80;sm_89;sm_90", "sm_89+", "compute_89:sm_89 compute_90:sm_90"),
        ("sm_80;sm_90", "sm_80 sm_86", "compute_80:sm_80"),
        ("sm_80", "sm_90a", ""),
        ("", "sm_80+", ""),
        ("native", "sm_89+", "compute_89:sm_89"),
        ("all", "sm_90a", "compute_90a:sm_90a"),
        ("sm_90a", "sm_90", "compute_90a:sm_90a"),
        ("sm_90", "sm_80+ sm_90a", "compute_90a:sm_90a"),
        ("sm_90,compute_90", "sm_90+", "compute_90:sm_90,compute_90"),
        ("sm_90,compute_90", "sm_90a", "compute_90a:sm_90a"),
        ("compute_90", "sm_90a", "compute_90a:compute_90a"),
        ("sm_80,sm_86,sm_89", "sm_80+", "compute_80:sm_80,sm_86,sm_89"),
        ("sm_80,sm_89", "sm_89+", "compute_89:sm_89"),
        ("sm_100;sm_103;sm_120", "sm_100f", "compute_100f:sm_100f"),
        ("sm_100f", "sm_100a sm_103a", "compute_100a:sm_100a compute_103a:sm_103a"),
        ("sm_100", "sm_103f", ""),
    ]:
        front_ends, error = narrow(parse_archs(archs, _TOOLKIT)[0], patterns.split(" "), _TOOLKIT)
        asserts.equals(env, left, error or " ".join([_spell(front) for front in front_ends]), "{} and {}".format(archs, patterns))
    return unittest.end(env)

def _per_file(ctx):
    env = unittest.begin(ctx)
    for pattern in ["ops/gemm/fp8.cu", "fp8.cu", "*.cu", "ops/*", "ops/*/f*8.cu", "*", "//ops/gemm:fp8.cu", "//ops/gemm:*"]:
        asserts.true(env, matches(pattern, "ops/gemm/fp8.cu"), pattern)
    for pattern in ["gemm/fp8.cu", "p8.cu", "*.cuh", "ops*", "ops/gemm/fp8*8.cu", "//ops:fp8.cu"]:
        asserts.false(env, matches(pattern, "ops/gemm/fp8.cu"), pattern)
    return unittest.end(env)

def _variants(ctx):
    env = unittest.begin(ctx)
    for version, variant in [("12.4.1", "cuda12"), ("12.9", "cuda12.8"), ("13.0.2", None), ("13.10.0", "cuda13.2"), ("14.0", None)]:
        asserts.equals(env, variant, best_variant(["cuda12.8", "cuda12", "cuda13.2", "cuda13.1", "sha256", "cuda_variant"], version), version)
    return unittest.end(env)

narrow_test = unittest.make(_narrow)
per_file_test = unittest.make(_per_file)
variants_test = unittest.make(_variants)

def supported_tests(name):
    """Declares the tests, and a suite of them.

    Args:
      name: The suite's name.
    """
    tests = {"narrow": narrow_test, "per_file": per_file_test, "variants": variants_test}
    for test_name, test in tests.items():
        test(name = test_name, size = "small")
    native.test_suite(name = name, tests = tests.keys())
