"""The toolchain that holds the builder."""

visibility("//cuda/...")

def _cuda_builder_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(builder = ctx.executable.builder)]

cuda_builder_toolchain = rule(
    doc = """The program that runs every action, for a `toolchain` of the type `@rules_fatbin//cuda:builder_toolchain_type`.

Use it to supply a build of `//tools/builder` of your own. It must come from the same commit as the rules.""",
    implementation = _cuda_builder_toolchain_impl,
    attrs = {"builder": attr.label(doc = "The program.", allow_single_file = True, cfg = "exec", executable = True, mandatory = True)},
)
