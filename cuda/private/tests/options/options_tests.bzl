"""How options are split, expanded and respelled, and how other rules read the archs flag."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private:archs_info.bzl", "archs_info")
load("//cuda/private:clang_options.bzl", "for_clang")
load("//cuda/private:options.bzl", "check_options", "preprocessor_options", "substitute", "take_forced_includes", "take_include_ptx", "tokenize")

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

def _sorting(ctx):
    env = unittest.begin(ctx)
    for_other_tools = ["-Xptxas", "-c", "--compiler-options", "-S", "-code-like", "-dlto"]
    asserts.equals(env, for_other_tools, check_options(ctx.label, "copts", for_other_tools, allowed = ["-dlto"]))
    asserts.equals(env, (["-G"], ["all", "no-sm_80"]), take_include_ptx(["--cuda-include-ptx=all", "-G", "--no-cuda-include-ptx=sm_80"]))
    asserts.equals(env, (["-Xclang", "-include", "a"], ["-include", "b"]), take_forced_includes(["-Xclang", "-include", "a", "-include", "b"]))
    asserts.equals(env, ["-DA", "-isystem", "b"], preprocessor_options(["-G", "-DA", "-isystem", "b", "-maxrregcount", "32"]))
    return unittest.end(env)

def _respelling(ctx):
    env = unittest.begin(ctx)
    for options, copts, host in [
        ("-O2 -DG -ffast-math G", "-O2 -DG -ffast-math G", ""),
        ("-lineinfo --extended-lambda", "-Xarch_device -gline-directives-only", ""),
        ("-Xptxas -v,-O1 -maxrregcount 32", "-Xcuda-ptxas -v -Xcuda-ptxas -O1 -Xcuda-ptxas -maxrregcount=32", ""),
        ("-Xcuda-ptxas -maxrregcount=32 -Xcuda-ptxas -lineinfo", "-Xcuda-ptxas -maxrregcount=32 -Xcuda-ptxas -lineinfo", ""),
        ("-Xcompiler=-Wall,-fsanitize=address,undefined -Xcompiler -Wa,-a", "-Xarch_host -fsanitize=address,undefined", "-Wall -Wa,-a"),
        ("-Xcompiler=-include,a.h,-w", "", "-include a.h -w"),
        ("--compiler-options -funsigned-char", "", "-funsigned-char"),
        ("--default-stream=legacy -default-stream per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", ""),
    ]:
        asserts.equals(env, (tokenize(copts), tokenize(host), None), for_clang(tokenize(options)), options)
    for options, error in [("-Xcudafe --a", "only nvcc knows"), ("-G -Xptxas", "needs a value"), ("--default-stream=mine", "not a default stream")]:
        asserts.true(env, error in (for_clang(tokenize(options))[2] or ""), options)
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
quoted_text_test = unittest.make(_quoted_text_is_unchanged)
respelling_test = unittest.make(_respelling)
sorting_test = unittest.make(_sorting)
substitute_test = unittest.make(_substitute)
tokenize_test = unittest.make(_tokenize)

def options_tests(name):
    """Declares the tests, and a suite of them.

    Args:
      name: The suite's name.
    """
    tests = {
        "archs_info": archs_info_test,
        "quoted_text": quoted_text_test,
        "respelling": respelling_test,
        "sorting": sorting_test,
        "substitute": substitute_test,
        "tokenize": tokenize_test,
    }
    for test_name, test in tests.items():
        test(name = test_name, size = "small")
    native.test_suite(name = name, tests = tests.keys())
