"""Arch lists as people type them, and what they are told about mistakes."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:front_ends.bzl", "parse_archs")
load(":fixtures.bzl", "TOOLKIT", "TOOLKIT_WITHOUT_GPU", "spell", "suite")

visibility("//cuda/...")

_ACCEPTED = [
    # rules_cuda's grammar.
    ("", "compute_75:sm_75,compute_75"),
    ("sm_80", "compute_80:sm_80"),
    ("compute_80", "compute_80:compute_80"),
    ("sm_86,sm_80", "compute_80:sm_80,sm_86"),
    ("sm_100;sm_90", "compute_90:sm_90;compute_100:sm_100"),
    ("compute_75:sm_80,compute_75", "compute_75:sm_80,compute_75"),
    ("sm_90a;sm_90", "compute_90:sm_90;compute_90a:sm_90a"),
    ("compute_100f:sm_103", "compute_100f:sm_103"),
    ("lto_80", "compute_80:lto_80"),
    # CMake's.
    ("80-real;90", "compute_80:sm_80;compute_90:sm_90,compute_90"),
    ("90a-virtual", "compute_90a:compute_90a"),
    ("all-major", "compute_75:sm_75;compute_80:sm_80;compute_90:sm_90;compute_100:sm_100;compute_110:sm_110;compute_120:sm_120,compute_120"),
    ("native", "compute_86:sm_86;compute_90:sm_90"),
    # PyTorch's.
    ("8.0 9.0+PTX", "compute_80:sm_80;compute_90:sm_90,compute_90"),
    ("9.0a;12.0f", "compute_90a:sm_90a;compute_120f:sm_120f"),
    # Untidy ones.
    ("SM_90A", "compute_90a:sm_90a"),
    (" sm_80 ;\tsm_80;; ", "compute_80:sm_80"),
    ("compute_80 : sm_80 , sm_86,", "compute_80:sm_80,sm_86"),
    ("9.0 + PTX\r\n", "compute_90:sm_90,compute_90"),
]

_REFUSED = [
    ("sm80", ["\"sm80\" is not a GPU architecture", "Did you mean sm_80?"]),
    ("sm-90", ["Did you mean sm_90?"]),
    ("compte_86", ["Did you mean compute_86?"]),
    ("all_major", ["Did you mean all-major?"]),
    ("nativ", ["Did you mean native?"]),
    ("sm_80a", ["CUDA 13.0.88 does not support sm_80a", "Did you mean sm_80?"]),
    ("sm_70", ["CUDA 13.0.88 does not support sm_70. It supports sm_75 sm_80"]),
    ("7.0", ["does not support sm_70"]),
    ("80,90", ["ambiguous", "write \"80;90\""]),
    ("8.0, 9.0", ["ambiguous", "write \"8.0;9.0\""]),
    ("8.10", ["\"8.10\" is not a GPU architecture"]),
    ("80-", ["\"80-\" is not a GPU architecture"]),
    ("sm_80:sm_86", ["not of the form"]),
    ("compute_80:", ["not of the form"]),
    ("compute_90:sm_80", ["sm_80 cannot be made from compute_90"]),
    ("sm_90a,sm_100", ["sm_100 cannot be made from compute_90a"]),
    ("compute_100f:sm_120", ["sm_120 cannot be made from compute_100f"]),
    ("compute_80,compute_90", ["compute_90 cannot be made from compute_80"]),
    ("sm_80,sm_86;sm_86", ["sm_86 is made from both compute_80 and compute_86"]),
]

def _accepted(ctx):
    env = unittest.begin(ctx)
    for text, want in _ACCEPTED:
        front_ends, error = parse_archs(text, TOOLKIT)
        asserts.equals(env, want, error or spell(front_ends), repr(text))
    return unittest.end(env)

def _refused(ctx):
    env = unittest.begin(ctx)
    for text, parts in _REFUSED:
        front_ends, error = parse_archs(text, TOOLKIT)
        asserts.equals(env, None, front_ends, repr(text))
        for part in parts:
            asserts.true(env, part in (error or ""), "{} gives {}, which lacks {}".format(repr(text), repr(error), repr(part)))
    return unittest.end(env)

def _keywords(ctx):
    env = unittest.begin(ctx)
    front_ends, _ = parse_archs("all", TOOLKIT)
    asserts.equals(env, [[arch] for arch in TOOLKIT.archs if arch[-1].isdigit()], [front.reals for front in front_ends])
    asserts.equals(env, ["compute_120"], [front.virtual for front in front_ends if front.ptx])
    asserts.true(env, "nvidia-smi found none" in parse_archs("native", TOOLKIT_WITHOUT_GPU)[1])
    return unittest.end(env)

accepted_test = unittest.make(_accepted)
refused_test = unittest.make(_refused)
keywords_test = unittest.make(_keywords)

def grammar_tests(name):
    suite(name, accepted_test, refused_test, keywords_test)
