"""An aspect that reports the size of the machine code of each source and arch.

    bazel build //custom_rule --aspects=//custom_rule:sizes.bzl%sizes --output_groups=sizes
"""

load("@rules_fatbin//cuda:providers.bzl", "CudaInfo")

visibility("public")

_ReportsInfo = provider("The reports of a target and of its dependencies.", fields = ["files"])

def _report(ctx, info):
    report = ctx.actions.declare_file(ctx.label.name + ".sizes.txt")
    args = ctx.actions.args().add(report)
    for source in info.sources:
        for arch, cubin in source.cubins.items():
            args.add("{} {}".format(source.source.basename, arch)).add(cubin)
    ctx.actions.run_shell(
        arguments = [args],
        command = 'exec >"$1"; shift; while [ $# -gt 0 ]; do echo "$1 $(wc -c <"$2")"; shift 2; done',
        inputs = [cubin for source in info.sources for cubin in source.cubins.values()],
        outputs = [report],
    )
    return report

def _sizes_impl(target, ctx):
    own = [_report(ctx, target[CudaInfo])] if CudaInfo in target and target[CudaInfo].sources else []
    files = depset(own, transitive = [dep[_ReportsInfo].files for dep in getattr(ctx.rule.attr, "deps", []) if _ReportsInfo in dep])
    return [_ReportsInfo(files = files), OutputGroupInfo(sizes = files)]

sizes = aspect(implementation = _sizes_impl, attr_aspects = ["deps"])
