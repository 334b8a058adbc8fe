"""`include_ptx`: for each arch, the last pattern that matches wins."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:front_ends.bzl", "apply_include_ptx", "parse_archs")
load(":fixtures.bzl", "TOOLKIT", "spell", "suite")

visibility("//cuda/...")

# What each pattern makes of the PTX of sm_80 and of sm_90. None leaves it alone.
_EFFECTS = {
    "all": (True, True),
    "no-all": (False, False),
    "no-sm_80": (False, None),
    "no-sm_90": (None, False),
    "sm_80": (True, None),
    "sm_90": (None, True),
}

def _apply(archs, patterns):
    return apply_include_ptx(parse_archs(archs, TOOLKIT)[0], patterns)

def _sequences(longest):
    level, sequences = [[]], [[]]
    for _ in range(longest):
        level = [sequence + [pattern] for sequence in level for pattern in _EFFECTS]
        sequences += level
    return sequences

def _every_ordering(ctx):
    env = unittest.begin(ctx)
    sequences = _sequences(4)
    asserts.equals(env, 1 + 6 + 36 + 216 + 1296, len(sequences))
    for archs, start in {"80-real;90": [False, True], "80-real;90-real": [False, False], "80;90": [True, True], "80;90-real": [True, False]}.items():
        front_ends, _ = parse_archs(archs, TOOLKIT)
        for patterns in sequences:
            want = [([_EFFECTS[pattern][i] for pattern in reversed(patterns) if _EFFECTS[pattern][i] != None] + [start[i]])[0] for i in range(2)]
            got, _ = apply_include_ptx(front_ends, patterns)
            asserts.equals(env, zip([["sm_80"], ["sm_90"]], want), [(front.reals, front.ptx) for front in got], (archs, patterns))
    return unittest.end(env)

def _matching(ctx):
    env = unittest.begin(ctx)
    for archs, patterns, want in [
        ("sm_80,sm_86", ["sm_86"], "compute_80:sm_80,sm_86,compute_80"),
        ("compute_75:sm_80", ["sm_75"], "compute_75:sm_80,compute_75"),
        ("sm_90;sm_90a", ["sm_90"], "compute_90:sm_90,compute_90;compute_90a:sm_90a"),
        ("sm_80", ["sm_90"], "compute_80:sm_80"),
        ("80", [" NO-SM_80 "], "compute_80:sm_80"),
        ("sm_80;compute_90", ["no-all"], "compute_80:sm_80"),
        ("compute_90", ["no-all", "sm_90"], "compute_90:compute_90"),
        ("lto_80", ["all"], "compute_80:lto_80,compute_80"),
    ]:
        front_ends, error = _apply(archs, patterns)
        asserts.equals(env, want, error or spell(front_ends), (archs, patterns))
    return unittest.end(env)

def _mistakes(ctx):
    env = unittest.begin(ctx)
    for pattern in ["", "none", "80", "compute_80", "no-no-all", "all,no-sm_80"]:
        asserts.true(env, "\"{}\" is not one of".format(pattern) in (_apply("sm_80", [pattern])[1] or ""), pattern)
    asserts.true(env, "leaves none of it" in (_apply("compute_90", ["no-all"])[1] or ""))
    return unittest.end(env)

every_ordering_test = unittest.make(_every_ordering)
matching_test = unittest.make(_matching)
mistakes_test = unittest.make(_mistakes)

def include_ptx_tests(name):
    suite(name, every_ordering_test, matching_test, mistakes_test)
