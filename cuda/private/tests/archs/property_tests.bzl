"""Properties of arch lists, over inputs from a seeded generator."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:front_ends.bzl", "parse_archs")
load(":fixtures.bzl", "TOOLKIT", "spell", "suite")

visibility("//cuda/...")

_ROUNDS = 300

def _chooser(seed):
    """Returns a function that picks an item of a list, by the minimal standard generator."""
    state = [seed]

    def choose(items):
        state[0] = state[0] * 48271 % 2147483647
        return items[state[0] % len(items)]

    return choose

def _spellings(version, ptx):
    digits = version.rstrip("af")
    dotted = "{}.{}".format(digits[:-1], version[len(digits) - 1:])
    if ptx:
        return [form.format(v = version) for form in ["{v}", "sm_{v},compute_{v}", "compute_{v} : compute_{v} , sm_{v}", "{v}-virtual;sm_{v}", dotted + "+PTX"]]
    return [form.format(v = version) for form in ["{v}-real", "sm_{v}", "compute_{v}:sm_{v},", dotted]]

def _spelling_does_not_matter(ctx):
    env = unittest.begin(ctx)
    choose = _chooser(1)
    for _ in range(_ROUNDS):
        wanted = {choose(TOOLKIT.archs): choose([False, True]) for _ in range(choose([1, 2, 3, 5]))}
        specs = [choose(_spellings(arch.removeprefix("sm_"), ptx)) for arch, ptx in wanted.items() for _ in range(choose([1, 1, 2]))]
        text = choose(["", " "])
        for _, spec in sorted([(choose(range(1000)), spec) for spec in specs]):
            text += choose([spec, spec.upper()]) + choose([";", " ; ", ";;", ";\t"] + ([] if spec.endswith(",") else [" ", "\n"]))
        front_ends, error = parse_archs(text, TOOLKIT)
        want = [([arch], wanted[arch]) for arch in TOOLKIT.archs if arch in wanted]
        asserts.equals(env, want, error or [(front.reals, front.ptx) for front in front_ends], repr(text))
    return unittest.end(env)

_NAMES = ["sm_80", "sm_86", "sm_90a", "sm_100f", "sm_103", "compute_80", "compute_100f", "lto_86", "90", "8.6"]
_SCRAPS = ["sm_", "compute", "_", "-", "-real", "+ptx", ".", "0", "9", "a", "f", "all", "{", "}", "%s", "\"", "é"]
_SEPARATORS = [";", ";", ",", ":", " ", ""]

def _any_text_is_read_or_refused(ctx):
    env = unittest.begin(ctx)
    choose = _chooser(2)
    accepted = 0
    for _ in range(_ROUNDS):
        text = "".join([choose(choose([_NAMES, _NAMES, _NAMES, _SCRAPS])) + choose(_SEPARATORS) for _ in range(choose([1, 2, 3, 4]))])
        front_ends, error = parse_archs(text, TOOLKIT)
        asserts.true(env, bool(front_ends) != bool(error), repr(text))
        if front_ends:
            accepted += 1
            reals = [real for front in front_ends for real in front.reals]
            asserts.equals(env, sorted(reals), sorted([arch for arch in TOOLKIT.archs if arch in reals]), repr(text))
            asserts.equals(env, (front_ends, None), parse_archs(spell(front_ends), TOOLKIT), repr(text))
    asserts.true(env, _ROUNDS // 10 < accepted and accepted < _ROUNDS * 9 // 10, "{} were accepted: too one-sided to show much".format(accepted))
    return unittest.end(env)

spelling_does_not_matter_test = unittest.make(_spelling_does_not_matter)
any_text_is_read_or_refused_test = unittest.make(_any_text_is_read_or_refused)

def property_tests(name):
    suite(name, spelling_does_not_matter_test, any_text_is_read_or_refused_test)
