# shellcheck shell=bash
# tools/dev test runs Bazel's tests in the checkout, and then the end-to-end tests, which also build and run
# the examples. With arguments it runs only the end-to-end tests, and gives the arguments to `go test`:
#
#   tools/dev test -v -run 'TestNames/nvcc'

: "${checkout:?tools/dev sets this}"

need go
need git
need_system g++
cd "$checkout" || exit

if (($# == 0)); then
  say "test: bazel test //..."
  # The tests of the plans run every compiler that the project supports.
  toolkits=$(path_of cuda-12.9):$(path_of cuda-13.0):$(path_of cuda-13.2)
  clangs=$(path_of clang-22):$(path_of clang-19)
  TEST_TOOLKITS=$toolkits TEST_CLANGS=$clangs dev_bazel "$checkout" test //...
fi

# The Go packages share one workspace and one server, which the harness keeps in this directory.
remove_e2e_dir() {
  local dir=$RULES_FATBIN_E2E_DIR
  if [[ -d $dir/e2e-output ]]; then
    dev_bazel "$dir/e2e-workspace" --output_base="$dir/e2e-output" clean --expunge --ui_event_filters=-info
  fi
  rm -rf "$dir"
}
if [[ -z ${RULES_FATBIN_E2E_DIR:-} ]]; then
  RULES_FATBIN_E2E_DIR=$(mktemp -d -t rules_fatbin-e2e.XXXXXX)
  export RULES_FATBIN_E2E_DIR
  trap remove_e2e_dir EXIT
fi

say "test: end to end. This takes minutes; to follow it, run: tools/dev test -v"
# Go's cache of results cannot see the rules that Bazel reads. The packages must take turns in the workspace.
go test -count=1 -timeout=60m -p=1 ./e2e/... "$@"
