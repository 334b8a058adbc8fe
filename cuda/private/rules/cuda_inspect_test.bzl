"""cuda_inspect_test: limits on a file's device code.

The builder judges the file during the build, and the test prints the verdict. So the test needs neither the file nor
a program for the platform that it runs on.
"""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//cuda/private:labels.bzl", "display", "refuse")
load("//cuda/private/actions:files.bzl", "declare", "source_name")
load("//cuda/private/actions:run.bzl", "builder_args", "run_builder")
load("//cuda/private/toolchain:types.bzl", "TOOLCHAINS", "find_cuda_toolchain")

visibility("//cuda/...")

_MEASURES = ["registers", "spills", "shared", "stack", "size", "total"]

# `bazel run` prints a heading ahead of a test's output, so a report cannot be saved through the shell's >.
_SCRIPT = """\
#!/bin/sh
case "$#:$1" in
  0:) cat {tables} ;;
  1:--full) cat {full} ;;
  2:--save) {{ cd "$BUILD_WORKSPACE_DIRECTORY" && cat >"$2"; }} <{json}; exit ;;
  *) echo 'The arguments are --full, or --save and a path from the root of the workspace.' >&2; exit 2 ;;
esac
test -s {failures} || exit 0
echo
cat {failures}
exit 1
"""

def _input(ctx):
    files = ctx.files.target
    chosen = [file for file in files if file.is_directory and ctx.attr.file or not file.is_directory and ctx.attr.file in ("", file.basename)]
    if len(chosen) != 1:
        held = ", ".join([file.basename + ("/" if file.is_directory else "") for file in files]) or "no file"
        refuse(ctx, "target is {}, which builds {}. Name a target with one file, or set file to the name of one.".format(display(ctx.attr.target.label), held))
    return chosen[0]

def _cuda_inspect_test_impl(ctx):
    find_cuda_toolchain(ctx)
    for measure in ctx.attr.fail_on:
        if measure not in _MEASURES:
            refuse(ctx, "fail_on has \"{}\", which is not one of {}.".format(measure, ", ".join(_MEASURES)))
    if ctx.attr.fail_on and not ctx.attr.baseline:
        refuse(ctx, "fail_on needs a report to compare with. Set baseline.")
    file = _input(ctx)
    outputs = {name: declare(ctx, "inspect." + name) for name in ["failures", "full", "json", "tables"]}
    args = builder_args(ctx).add_all([file], format_each = "--input=%s", expand_directories = False).add(source_name(file), format = "--name=%s")
    for name in ["full", "json", "tables"]:
        args.add(outputs[name], format = "--" + name + "=%s")
    args.add_all([ctx.attr.file] if file.is_directory else [], format_each = "--member=%s")
    args.add_all(ctx.attr.runs_natively_on, format_each = "--runs-natively-on=%s")
    args.add_all(ctx.attr.runs_on, format_each = "--runs-on=%s")
    args.add_all([display(ctx.label.relative(label)) for label in ctx.attr.optional_targets], format_each = "--optional=%s")
    args.add(ctx.attr.max_device_code, format = "--max-device-code=%s")
    args.add_all(["--forbid-spills"] if ctx.attr.forbid_spills else [])
    args.add_all(ctx.files.baseline, format_each = "--baseline=%s")
    args.add_all(ctx.attr.fail_on or _MEASURES, format_each = "--fail-on=%s")
    run_builder(ctx, "inspect", args, mnemonic = "CudaInspect", doing = "Inspecting " + file.short_path, inputs = [file] + ctx.files.baseline, outputs = outputs.values())

    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, _SCRIPT.format(**{name: shell.quote("./" + output.short_path) for name, output in outputs.items()}), is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(outputs.values()))]

cuda_inspect_test = rule(
    doc = """A test of a target's device code that needs no GPU. See [Inspecting device code](inspect.md#a-test-that-needs-no-gpu).

`bazel run` on it prints what `inspect` would, and takes `--full`. With `--save FILE` it writes the JSON report.""",
    implementation = _cuda_inspect_test_impl,
    attrs = {
        "baseline": attr.label(doc = "A stored report. The test fails if the file has grown since.", allow_single_file = True),
        "fail_on": attr.string_list(
            doc = "What counts as growth: a kernel's `registers`, `spills`, `shared`, `stack` or `size`, or the `total` of device code. By default all do.",
        ),
        "file": attr.string(doc = "The name of the file to judge, if `target` has several or is a `cuda_package`."),
        "forbid_spills": attr.bool(doc = "Whether the test fails if a kernel spills registers."),
        "max_device_code": attr.string(doc = "The most device code that the file may hold, in bytes or as in `\"40 MB\"` and `\"1.5 GiB\"`."),
        "optional_targets": attr.string_list(doc = "The labels of libraries that are meant for only some GPUs. `runs_on` and `runs_natively_on` pass over them."),
        "runs_natively_on": attr.string_list(doc = "Compute capabilities, such as `\"9.0\"`, for which the file must have machine code."),
        "runs_on": attr.string_list(doc = "Compute capabilities for which it must have machine code or PTX."),
        "target": attr.label(doc = "A program, a library, a `cuda_module`, a `cuda_package` or a file.", allow_files = True, mandatory = True),
        "_enabled": attr.label(default = "//cuda/private:enabled"),
    },
    test = True,
    toolchains = TOOLCHAINS,
)
