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
  dev_bazel "$checkout" test //...
fi

say "test: end to end. This takes minutes; to follow it, run: tools/dev test -v"
# Go's cache of results cannot see the rules that Bazel reads. With one package at a time, -v prints as it goes.
go test -count=1 -timeout=60m -p=1 ./e2e/... "$@"
