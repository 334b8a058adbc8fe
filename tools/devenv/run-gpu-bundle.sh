#!/usr/bin/env bash
# Runs every program in the bundle that this script is in, and prints a table. It needs only the GPU's driver.
# The programs that use NVRTC or nvJitLink take those from a toolkit, and are skipped without one.
# The exit status is 1 if a program failed, else 77 if one was skipped, else 0.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

row() { printf '%-18s %-32s %-8s %s\n' "$@"; }

if command -v nvidia-smi >/dev/null; then
  nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv || true
  echo
fi
# Otherwise the driver would take compiled PTX from an earlier run.
export CUDA_CACHE_DISABLE=1
toolkit=${CUDA_PATH:-/usr/local/cuda}

passed=0 failed=0 skipped=0 details=
row BUILD PROGRAM RESULT 'LAST LINE'
while read -r variant path; do
  status=0
  libraries=${LD_LIBRARY_PATH:-}
  [[ $path != jit/* ]] || libraries=$toolkit/lib64:$toolkit/lib${libraries:+:$libraries}
  output=$({ cd "$variant" && LD_LIBRARY_PATH=$libraries timeout 120 "./$path"; } 2>&1 </dev/null) || status=$?
  [[ ! $output =~ "error while loading shared libraries: "lib(nvrtc|nvJitLink) ]] || status=77
  case $status in
    0) result=passed passed=$((passed + 1)) ;;
    77) result=skipped skipped=$((skipped + 1)) ;;
    *)
      result=FAILED failed=$((failed + 1))
      details+=$'\n'"$variant/$path exited with $status:"$'\n'"$output"$'\n'
      ;;
  esac
  row "$variant" "$path" "$result" "${output##*$'\n'}"
done <programs.txt

echo "$details"
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed + skipped > 0)) || exit 1
((skipped == 0)) || exit 77
