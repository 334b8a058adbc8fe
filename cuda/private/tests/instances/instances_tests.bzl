"""Which sources a cuda_instances declares, and what it refuses. Nothing is built, so the template need not exist."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("//cuda:defs.bzl", "cuda_instances")
load("//cuda/private/tests/rules:expect.bzl", "expect_refusal", "subject")

visibility("private")

def _sources_impl(ctx):
    env = analysistest.begin(ctx)
    files = analysistest.target_under_test(env)[DefaultInfo].files.to_list()

    # What follows a dash is a hash.
    asserts.equals(env, ctx.attr.sources, [file.basename.partition("-")[0] for file in files])
    return analysistest.end(env)

_sources_test = analysistest.make(_sources_impl, attrs = {"sources": attr.string_list()})

_MATRIX = {"N": ["1", "2"], "T": ["int", "half"]}

_SOURCES = {
    "both": (dict(rows = [{"A": "x", "B": "y"}], matrix = {"N": ["1", "2"]}), ["k_x_y_1.cu", "k_x_y_2.cu"]),
    "cpp": (dict(rows = [{"T": "int"}], template = "k.cc.in"), ["k_int.cc"]),
    "empty": (dict(matrix = {"N": []}), []),
    "excluded": (dict(matrix = _MATRIX, exclude = [{"N": "1"}, {"N": "2", "T": "int"}]), ["k_2_half.cu"]),
    "grouped": (dict(matrix = _MATRIX, group_by = ["T"]), ["k_int.cu", "k_half.cu"]),
    "matrix": (dict(matrix = _MATRIX), ["k_1_int.cu", "k_1_half.cu", "k_2_int.cu", "k_2_half.cu"]),
    "one_file": (dict(matrix = _MATRIX, group_by = []), ["k.cu"]),
    "punctuation": (dict(matrix = {"T": ["S<1, 2>*", "S<1, 2>&", "../x"]}), ["k_S_1_2", "k_S_1_2", "k_x"]),
}

_REFUSALS = {
    "bad_exclude": (dict(matrix = _MATRIX, exclude = [{"T": "hlaf"}]), "matches no row"),
    "bad_group": (dict(matrix = _MATRIX, group_by = ["M"]), "group_by has M"),
    "huge": (dict(matrix = {key: [str(i) for i in range(50)] for key in ["A", "B", "C"]}), "more than 100000"),
    "no_values": (dict(), "a matrix, rows, or both"),
    "number": (dict(rows = [{"N": 1}]), "the value of N is 1"),
    "overlap": (dict(rows = [{"N": "1"}], matrix = _MATRIX), "N is in both"),
    "ragged": (dict(rows = [{"N": "1"}, {"T": "int"}]), "different placeholders"),
    "twice": (dict(matrix = {"N": ["1", "1"]}), "twice"),
}

def instances_tests(name):
    """Declares the tests.

    Args:
      name: The start of their names.
    """
    for case, (attributes, sources) in _SOURCES.items():
        subject(name + "_" + case, cuda_instances, {"template": "k.cu.in"} | attributes)
        _sources_test(name = "{}_{}_test".format(name, case), size = "small", target_under_test = name + "_" + case, sources = sources)
    for case, (attributes, message) in _REFUSALS.items():
        expect_refusal(name + "_" + case, cuda_instances, [message], {"template": "k.cu.in"} | attributes)
