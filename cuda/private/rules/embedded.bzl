"""What the rules with an `embed` attribute share."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/toolchain:host.bzl", "archive")

visibility("//cuda/...")

def embedded_symbol(ctx):
    """Returns the target's `embed`, once it is known to be a name."""
    if not ctx.attr.embed.replace("_", "a").isalnum() or ctx.attr.embed[0].isdigit():
        refuse(ctx, "embed is \"{}\", which is not a C identifier. Give the name of the variable.".format(ctx.attr.embed))
    return ctx.attr.embed

def embedded_library(ctx, host, header, objects):
    """Returns the CcInfo of a generated header and the CcCompilationOutputs that define what it declares."""
    library = archive(host, ctx.label.name, [objects], alwayslink = False)
    return CcInfo(
        compilation_context = cc_common.compile(name = ctx.label.name + ".embedded", public_hdrs = [header], **host.cc)[0],
        linking_context = cc_common.create_linking_context(
            linker_inputs = depset([cc_common.create_linker_input(owner = ctx.label, libraries = depset([library]))]),
        ),
    )
