"""Which relocatable libraries a program can link, and which items of `supported_archs` are mistakes."""

load("@bazel_skylib//lib:unittest.bzl", "asserts", "unittest")
load("//cuda/private/archs:linking.bzl", "lacks")
load("//cuda/private/archs:supported.bzl", "check_pattern")
load("//cuda/private/toolkit:releases.bzl", "release_facts")

visibility("//cuda/...")

def _words(text):
    return [word for word in text.split(" ") if word]

def _expect(env, message, part, case):
    asserts.true(env, part in (message or "") if part else message == None, "{}: got {}".format(case, message))

def _lacking(ctx):
    env = unittest.begin(ctx)
    for has, supported, program, part in [
        ("sm_80", "", "sm_80 sm_86", None),
        ("sm_80", "", "sm_80 sm_90", "is built for sm_80 and lacks sm_90"),
        ("sm_80", "sm_80+", "sm_80 sm_90", "is built for sm_80 and lacks sm_90"),
        ("sm_80", "sm_80 sm_90a", "sm_80 sm_90", "lacks sm_90"),
        ("sm_90", "sm_80+", "sm_80 sm_90", "lacks sm_80"),
        ("sm_90", "sm_90 sm_100f", "sm_90 sm_103", "lacks sm_103"),
        ("sm_100a", "sm_100a sm_103a", "sm_100 sm_103", "lacks sm_103"),
        ("sm_100a sm_103a", "sm_100a sm_103a", "sm_100f", "Add sm_103 to this target's archs"),
        ("sm_100a sm_103a", "sm_100a sm_103a", "sm_100f sm_103", None),
        ("sm_80", "sm_80", "sm_80 sm_90", None),
        ("sm_90a", "sm_90a", "sm_80 sm_90", None),
        ("sm_90a", "sm_90a", "sm_90 compute_90", "lacks PTX for compute_90"),
        ("compute_80 sm_80", "sm_80+", "compute_90", None),
    ]:
        _expect(env, lacks(_words(has), _words(supported), _words(program)), part, [has, supported, program])
    return unittest.end(env)

def _mistyped(ctx):
    env = unittest.begin(ctx)
    for pattern, part in [
        ("sm_98", "Did you mean sm_89?"),
        ("sm_98+", "Did you mean sm_89?"),
        ("sm_900", "The toolkit has sm_75"),
        ("sm_80a", "Did you mean sm_80?"),
        ("sm_90f", "Did you mean sm_90"),
        ("sm_60+", None),
        ("sm_101a", None),
        ("sm_120f", None),
    ]:
        _expect(env, check_pattern(pattern, release_facts("13.0")["archs"]), part, pattern)
    return unittest.end(env)

lacking_test = unittest.make(_lacking)
mistyped_test = unittest.make(_mistyped)

def linking_tests(name):
    """Declares the tests, and a suite of them.

    Args:
      name: The suite's name.
    """
    unittest.suite(name, lacking_test, mistyped_test)
