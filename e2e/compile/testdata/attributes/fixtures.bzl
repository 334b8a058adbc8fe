"""Rules of the kinds that users write around the CUDA rules."""

load("@rules_fatbin//cuda:defs.bzl", "CudaArchsInfo")

def _header_directory_impl(ctx):
    directory = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [directory], command = "echo 'constexpr int kInDirectory = 6;' >$1/inside.h", arguments = [directory.path])
    return [DefaultInfo(files = depset([directory]))]

header_directory = rule(implementation = _header_directory_impl)

def _make_variables_impl(ctx):
    return [platform_common.TemplateVariableInfo(ctx.attr.values)]

make_variables = rule(implementation = _make_variables_impl, attrs = {"values": attr.string_dict()})

def _archs_report_impl(ctx):
    report = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(report, json.encode(ctx.attr._archs[CudaArchsInfo].arch_specs))
    return [DefaultInfo(files = depset([report]))]

archs_report = rule(implementation = _archs_report_impl, attrs = {"_archs": attr.label(default = "@rules_fatbin//cuda:archs")})
