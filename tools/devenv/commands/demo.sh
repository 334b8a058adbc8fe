# shellcheck shell=bash
# tools/dev demo builds the examples with both compilers, runs them, and lists the images that each holds.

: "${checkout:?tools/dev sets this}"
# shellcheck source=tools/devenv/examples.sh
source "$checkout/tools/devenv/examples.sh"

(($# == 0)) || die "demo takes no arguments"

images_of() { # PROGRAM
  "$CUDA_PATH/bin/cuobjdump" -all "$1" |
    awk '/^Fatbin/ { ptx = $2 == "ptx" } /^arch = / { if (ptx) sub("sm", "compute", $3); print $3 }' | sort -uV | paste -sd' '
}

export_compilers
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
    images+=("$(printf '%-6s %-28s %s' "$compiler" "$label" "$held")")
  done
done

printf '\nWhat each program said:\n'
printf '  %s\n' "${runs[@]}"
printf '\nThe images in each program (sm_N is machine code, compute_N is PTX):\n'
printf '  %s\n' "${images[@]}"
((failures == 0)) || die "$failures of the programs failed"
