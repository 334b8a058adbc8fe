# shellcheck shell=bash
# tools/dev demo builds the examples with both compilers, runs them, and lists the images that each holds.

: "${checkout:?tools/dev sets this}"
# shellcheck source=tools/devenv/examples.sh
source "$checkout/tools/devenv/examples.sh"

(($# == 0)) || die "demo takes no arguments"

# Prints the first table of //tools/inspect. Under Bazel that program would first need Go's standard library built.
images_of() { # PROGRAM
  go -C "$checkout" run ./tools/inspect "$1" | awk -v RS= 'NR == 2'
}

need go
found=$(example_programs)
mapfile -t labels <<<"$found"
runs=() images=() failures=0
for compiler in nvcc clang; do
  say "building the examples with $compiler"
  examples_bazel build "--@rules_fatbin//cuda:compiler=$compiler" --show_result=0 "${labels[@]}"
  # The next compiler's programs will replace these.
  for label in "${labels[@]}"; do
    path=$(program_path "$label")
    program=$checkout/examples/bazel-bin/$path
    status=0
    output=$(cd "$program.runfiles/_main" && "./$path" 2>&1) || status=$?
    ((status == 0 || status == 77)) || failures=$((failures + 1)) output+=" (exit status $status)"
    runs+=("$(printf '%-6s %-28s %s' "$compiler" "$label" "$output")")
    held=$(images_of "$program")
    images+=("$label, built with $compiler:"$'\n'"$held")
  done
done

printf '\nWhat each program said:\n'
printf '  %s\n' "${runs[@]}"
printf '\n%s\n' "${images[@]}"
printf '\nFor the kernels in a program and the GPUs that can run it: bazel run @rules_fatbin//tools/inspect -- FILE\n'
((failures == 0)) || die "$failures of the programs failed"
