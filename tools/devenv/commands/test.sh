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

# run_e2e DIR GO_TEST_ARGS... runs packages in turn, since they share the workspace and the server in DIR.
# Go's cache of results cannot see the rules that Bazel reads.
run_e2e() { RULES_FATBIN_E2E_DIR=$1 go test -count=1 -timeout=60m -p=1 "${@:2}"; }

# One server leaves a core idle much of the time, so two halves of about equal length run side by side.
run_halves() {
  local first_half='/e2e/(compile|link|jit|monorepo)$' first second status=0
  mapfile -t first < <(go list ./e2e/... | grep -E "$first_half")
  mapfile -t second < <(go list ./e2e/... | grep -vE "$first_half")
  run_e2e "$workspaces/first" "${first[@]}" &
  run_e2e "$workspaces/second" "${second[@]}" || status=$?
  wait $! && return "$status"
}

remove_workspaces() {
  local dir
  for dir in "$workspaces"/*; do
    if [[ -d $dir/e2e-output ]]; then
      # The JVM's option is the harness's. With any other, Bazel would restart the server first.
      dev_bazel "$dir/e2e-workspace" --output_base="$dir/e2e-output" --host_jvm_args=-XX:TieredStopAtLevel=1 \
        clean --expunge --ui_event_filters=-info
    fi
  done
  rm -rf "$workspaces"
}
workspaces=$(mktemp -d -t rules_fatbin-e2e.XXXXXX)
trap remove_workspaces EXIT

say "test: end to end. This takes minutes; to follow it, run: tools/dev test -v"
if (($# > 0)); then
  run_e2e "${RULES_FATBIN_E2E_DIR:-$workspaces/only}" ./e2e/... "$@"
else
  run_halves
fi
