#!/usr/bin/env bash
# A program of the GPU bundle: while one test has the first card, a cuda_test must wait for it, and then pass.
set -euo pipefail
export CUDA_VISIBLE_DEVICES=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

if ! ./with_gpus true 2>"$log"; then
  cat "$log"
  grep -q "this machine has 0" "$log" && exit 77
  exit 1
fi
# The holder says that it has the card, and keeps it until the test has said that it waits.
# shellcheck disable=SC2016 # The inner shell expands $0.
./with_gpus sh -c 'echo; for _ in $(seq 60); do grep -q waiting "$0" && exit; sleep 1; done' "$log" |
  { read -r && RULES_FATBIN_GPUS=1 ../nvcc-sm_90/matmul/matmul_test 2>"$log"; }
grep waited "$log"
