"""Analysis tests: each declares a target, and says what its actions, its providers or its refusal must be."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("//cuda:providers.bzl", "CudaInfo")

visibility("//cuda/...")

def _flags(**values):
    return {str(Label("//cuda:" + name)): value for name, value in values.items()}

_ARCHS = "sm_80,sm_86;sm_90,compute_90"

def _names(files):
    return sorted([file.basename for file in files.to_list()])

def _check_actions(env, attr):
    by_mnemonic = {}
    for action in analysistest.target_actions(env):
        by_mnemonic.setdefault(action.mnemonic, []).append(action)
    for mnemonic, count in attr.counts.items():
        asserts.equals(env, int(count), len(by_mnemonic.get(mnemonic, [])), mnemonic)
    for mnemonic, wanted in attr.inputs.items():
        for action in by_mnemonic[mnemonic]:
            for name in wanted:
                asserts.equals(env, not name.startswith("-"), name.removeprefix("-") in _names(action.inputs), "{} reads {}".format(mnemonic, name))

def _expect_impl(ctx):
    env = analysistest.begin(ctx)
    target = analysistest.target_under_test(env)
    _check_actions(env, ctx.attr)
    for group, names in ctx.attr.groups.items():
        asserts.equals(env, names, _names(target[OutputGroupInfo][group]), group)
    if ctx.attr.cuda_info:
        described = [" ".join([each.source.basename] + list(each.ptx) + list(each.cubins) + [each.fatbin.basename]) for each in target[CudaInfo].sources]
        asserts.equals(env, ctx.attr.cuda_info, described)
    return analysistest.end(env)

_ATTRS = {
    "counts": attr.string_dict(doc = "How many actions of each mnemonic there are."),
    "cuda_info": attr.string_list(doc = "For each source, its name, its archs and its fatbin."),
    "groups": attr.string_list_dict(doc = "The names of the files in each output group."),
    "inputs": attr.string_list_dict(doc = "Files that every action of a mnemonic reads, or with a leading - does not."),
}

nvcc_test = analysistest.make(_expect_impl, attrs = _ATTRS, config_settings = _flags(archs = _ARCHS, compiler = "nvcc"))
clang_test = analysistest.make(_expect_impl, attrs = _ATTRS, config_settings = _flags(archs = _ARCHS, compiler = "clang"))

def _refusal_impl(ctx):
    env = analysistest.begin(ctx)
    for part in ctx.attr.message:
        asserts.expect_failure(env, part)
    return analysistest.end(env)

refusal_test = analysistest.make(_refusal_impl, attrs = {"message": attr.string_list()}, expect_failure = True)

def subject(name, rule, attributes):
    """Declares a target that is only ever analysed."""
    rule(name = name, tags = ["manual"], **attributes)

def expect(name, target, counts = {}, under_nvcc = {}, under_clang = {}, **expected):
    """Tests a target under both compilers, in a build for sm_80,sm_86;sm_90,compute_90.

    Args:
      name: The start of the tests' names.
      target: The target.
      counts: A dict from a mnemonic to a number of actions.
      under_nvcc: More of those.
      under_clang: More of those.
      **expected: The other attributes of the tests.
    """
    for test, compiler, more in [(nvcc_test, "nvcc", under_nvcc), (clang_test, "clang", under_clang)]:
        texts = {mnemonic: str(count) for mnemonic, count in (counts | more).items()}
        test(name = "{}_{}_test".format(name, compiler), size = "small", target_under_test = target, counts = texts, **expected)

def expect_refusal(name, rule, message, attributes):
    """Tests that a target is refused with its label and a message.

    Args:
      name: The target's name.
      rule: Its rule.
      message: A list of the parts of the message.
      attributes: A dict of its attributes.
    """
    subject(name, rule, attributes)
    label = "//{}:{}: ".format(native.package_name(), name)
    refusal_test(name = name + "_test", size = "small", target_under_test = name, message = [label] + message)
