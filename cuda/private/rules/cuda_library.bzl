"""cuda_library and cuda_objects, and the rule that compiles and links the device code of a program."""

load("//cuda/private:library.bzl", "build_library", "library_providers")
load("//cuda/private/compile:sources.bzl", "check_suffixes")
load("//cuda/private/compile:spec.bzl", "spec_of")
load("//cuda/private/link:device_code.bzl", "device_code_aspect")
load(":attributes.bzl", "COMMON_ATTRS", "COMPILE_ATTRS", "LINK_ATTRS", "RULE_ARGUMENTS", "RUNTIME_CHOICE_ATTRS")
load(":runfiles.bzl", "default_info")

visibility("//cuda/...")

_ObjectsInfo = provider("Marks a cuda_objects target, whose user does the device link.", fields = [])

def _build(ctx, spec, is_program = False):
    check_suffixes(ctx)
    links_objects = any([_ObjectsInfo in dep for dep in spec.deps + spec.implementation_deps])
    library = build_library(ctx, spec, is_program = is_program, offers_for_deps = links_objects, dynamic_deps = ctx.attr.dynamic_deps if is_program else [])
    return [default_info(ctx, library.files)] + library_providers(ctx, library)

def _cuda_library_impl(ctx):
    return _build(ctx, spec_of(ctx))

def _cuda_objects_impl(ctx):
    return _build(ctx, spec_of(ctx, rdc = True)) + [_ObjectsInfo()]

def _program_code_impl(ctx):
    return _build(ctx, spec_of(ctx), is_program = True)

_ATTRS = COMMON_ATTRS | COMPILE_ATTRS | LINK_ATTRS | {
    "alwayslink": attr.bool(doc = "Whether programs take every object from this library, even those that nothing refers to."),
    "linkstatic": attr.bool(doc = "Has no effect: the library is always static."),
}

_RDC_ATTR = {
    "rdc": attr.bool(
        doc = """Compiles relocatable device code, which can use device functions and variables of other sources, and launch
kernels. Set it on both the user and the definer. The program links it, and needs no `rdc` of its own for that.""",
    ),
}

cuda_library = rule(
    doc = "A library of CUDA code. It is an ordinary dependency of the `cc_*` rules, and they of it.",
    implementation = _cuda_library_impl,
    attrs = _ATTRS | _RDC_ATTR,
    **RULE_ARGUMENTS
)

cuda_objects = rule(
    doc = "The same as `cuda_library` with `rdc = True`, for BUILD files that were written for rules_cuda.",
    implementation = _cuda_objects_impl,
    attrs = _ATTRS,
    **RULE_ARGUMENTS
)

cuda_program_code = rule(
    doc = "The sources of a cuda_binary or cuda_test, with the device link of all that it depends on.",
    implementation = _program_code_impl,
    attrs = _ATTRS | _RDC_ATTR | RUNTIME_CHOICE_ATTRS | {
        "dynamic_deps": attr.label_list(doc = "The program's shared libraries, whose device code it does not link again.", aspects = [device_code_aspect]),
        "program_linkopts": attr.string_list(doc = "The program's own `linkopts`, which are only looked at here."),
    },
    **RULE_ARGUMENTS
)
