# shellcheck shell=bash
# Finding and building the programs in examples/, for the demo and the GPU bundle.

: "${checkout:?tools/dev sets this}"

examples_bazel() { dev_bazel "$checkout/examples" "$@"; }

# Prints the label of each program that checks itself on a GPU. The query names the rules that cuda_binary and
# cuda_test are macros over.
example_programs() {
  examples_bazel query --ui_event_filters=-info --noshow_progress --query_file="$checkout/tools/devenv/example-programs.query"
}

# program_path LABEL prints where that program is, under bazel-bin and in its runfiles.
program_path() {
  local path=${1#//}
  path=${path/://}
  echo "${path#/}"
}
