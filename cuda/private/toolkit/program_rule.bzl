"""The rule behind each program of `@cuda` that users run."""

visibility("//cuda/...")

# A link to the program would not do: a remote worker gets a copy in its place, without the files beside it.
_LAUNCHER = """\
#!/bin/sh
for root in "$0.runfiles" "${{0%.runfiles/*}}.runfiles" "$RUNFILES_DIR"; do
  if [ -e "$root/{program}" ]; then
    PATH="{search_path}$PATH" exec "$root/{program}" "$@"
  fi
done
echo "$0 cannot find its runfiles. In a genrule, list it in tools and not in srcs." >&2
exit 127
"""

def _in_runfiles(file):
    return file.short_path.removeprefix("../")

def _toolkit_program_impl(ctx):
    launcher = ctx.actions.declare_file("run/" + ctx.label.name)
    search_path = "".join(["$root/{}:".format(_in_runfiles(file).rpartition("/")[0]) for file in ctx.files.on_path])
    ctx.actions.write(launcher, _LAUNCHER.format(program = _in_runfiles(ctx.file.program), search_path = search_path), is_executable = True)
    return [DefaultInfo(executable = launcher, runfiles = ctx.runfiles([ctx.file.program] + ctx.files.data + ctx.files.on_path))]

toolkit_program = rule(
    doc = "A program with the files that it needs, for `bazel run`, `--run_under` and the `tools` of a genrule.",
    implementation = _toolkit_program_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "on_path": attr.label_list(doc = "Programs that it looks for on PATH.", allow_files = True),
        "program": attr.label(allow_single_file = True),
    },
    executable = True,
)
