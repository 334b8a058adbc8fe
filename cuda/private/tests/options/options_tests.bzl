"""How options are split and expanded, and how other rules read the archs flag."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:info.bzl", "archs_info")
load("//cuda/private/compile:expand.bzl", "substitute", "tokenize")
load("//cuda/private/compile:options.bzl", "include_ptx_patterns")
load("//cuda/private/compile:per_file.bzl", "pattern_mistake")

visibility("//cuda/...")

def _tokenize(ctx):
    env = unittest.begin(ctx)
    for text, words in [
        ("", []),
        (" a \t b ", ["a", "b"]),
        ("''", [""]),
        ("a'b c'\"d e\"", ["ab cd e"]),
        (r"a\ b \'", ["a b", "'"]),
        (r"'\n' " + r'"\n\"\\"', [r"\n", '\\n"\\']),
        ("$(a) `b` c,d", ["$(a)", "`b`", "c,d"]),
        ("'a", None),
        ("\"a", None),
        ("a\\", None),
    ]:
        asserts.equals(env, words, tokenize(text), text)
    return unittest.end(env)

def _random_words(seed):
    """Returns three words of awkward characters, from a linear congruential generator."""
    words = []
    for _ in range(3):
        word = ""
        for _ in range(6):
            seed = (seed * 1103515245 + 12345) % 2147483648
            word += ["", "a", " ", "\t", "'", "\"", "\\", "$", "(", ")", ",", "`"][seed // 65536 % 12]
        words.append(word)
    return words

def _quoted_text_is_unchanged(ctx):
    env = unittest.begin(ctx)
    for seed in range(500):
        words = _random_words(seed)
        text = " ".join([
            "'" + words[0].replace("'", r"'\''") + "'",
            '"' + words[1].replace("\\", "\\\\").replace('"', r'\"') + '"',
            "".join(["\\" + c for c in words[2].elems()]) or "''",
        ])
        asserts.equals(env, words, tokenize(substitute(text.replace("$", "$$"), fail)), text)
    return unittest.end(env)

def _substitute(ctx):
    env = unittest.begin(ctx)
    for text, expanded in [
        ("a$(B)c$(location d)", "a<B>c<location d>"),
        ("$$(A) $$$(B) $$$$", "$(A) $<B> $$"),
        ("$ORIGIN ${A} $", "$ORIGIN ${A} $"),
        ("$(A", "$(A"),
    ]:
        asserts.equals(env, expanded, substitute(text, lambda reference: "<" + reference + ">"), text)
    return unittest.end(env)

def _include_ptx(ctx):
    env = unittest.begin(ctx)
    asserts.equals(env, ["all", "no-sm_80"], include_ptx_patterns(["--cuda-include-ptx=all", "-G", "--no-cuda-include-ptx=sm_80"]))
    return unittest.end(env)

def _per_file_patterns(ctx):
    env = unittest.begin(ctx)
    for mistake, patterns in {
        "": "* a.cu a/* a/b*.cc //a:b.cu //:a.cu //a:* *cu gemm.* c++/a.cu.cc external/a+/*",
        "can match no source": "a/b //a:b //a *.cuh a.c a*b",
        "does not name files": "./a.cu /a/b.cu a/ //a/... :a.cu a//b.cu ../a.cu",
        "regular expression": r".* a/.* a\.cu ^a.cu a.cu$ a?.cu [ab].cu a.cu|b.cu gemm.*.cu *.{cu,cc}",
    }.items():
        for pattern in patterns.split(" "):
            found = pattern_mistake(pattern)
            asserts.true(env, mistake in found if mistake and found else not mistake and not found, "{}: {}".format(pattern, found))
    return unittest.end(env)

def _spell(spec):
    kinds = {(True, False, False): "sm", (False, True, False): "compute", (False, False, True): "lto"}
    return spec.stage1_arch + ":" + ",".join([kinds[each.gpu, each.virtual, each.lto] + each.arch for each in spec.stage2_archs])

def _archs_info(ctx):
    env = unittest.begin(ctx)
    for text, specs in [
        ("sm_100,sm_86;compute_80:lto_90,compute_80", ["86:sm100,sm86", "80:lto90,compute80"]),
        ("9.0a+PTX", ["90a:sm90a,compute90a"]),
        ("", []),
        ("sm_80;native", []),
        ("sm_80;hopper", []),
        ("80,90", []),
    ]:
        asserts.equals(env, specs, [_spell(spec) for spec in archs_info(text).arch_specs], text)
    return unittest.end(env)

archs_info_test = unittest.make(_archs_info)
include_ptx_test = unittest.make(_include_ptx)
per_file_patterns_test = unittest.make(_per_file_patterns)
quoted_text_test = unittest.make(_quoted_text_is_unchanged)
substitute_test = unittest.make(_substitute)
tokenize_test = unittest.make(_tokenize)

def options_tests(name):
    """Declares the tests, and a suite of them.

    Args:
      name: The suite's name.
    """
    tests = {
        "archs_info": archs_info_test,
        "include_ptx": include_ptx_test,
        "per_file_patterns": per_file_patterns_test,
        "quoted_text": quoted_text_test,
        "substitute": substitute_test,
        "tokenize": tokenize_test,
    }
    for test_name, test in tests.items():
        test(name = test_name, size = "small")
    native.test_suite(name = name, tests = tests.keys())
