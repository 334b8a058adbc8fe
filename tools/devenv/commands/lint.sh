# shellcheck shell=bash
# tools/dev lint [LINTER...] runs every linter, or the named ones. One that fails does not stop the rest.

: "${checkout:?tools/dev sets this}" "${cache:?common.sh sets this}"
# shellcheck source=tools/devenv/go_modules.sh
source "$checkout/tools/devenv/go_modules.sh"

linters=(gofmt vet go-modules golangci-lint buildifier shellcheck actionlint deno gazelle)

# known_files PATHSPEC... prints the files that git tracks or would add, each followed by a NUL.
known_files() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | sort -zu | while IFS= read -rd '' file; do
    if [[ -f $file && ! -L $file ]]; then printf '%s\0' "$file"; fi
  done
}

# Gazelle's test cases are left out, since some are badly written on purpose.
starlark_files() {
  known_files ':(glob)**/'{BUILD,WORKSPACE,'*.BUILD','*.bazel','*.bzl'} ':(glob,exclude)gazelle/**/testdata/**'
}

shell_scripts() {
  local file
  known_files | while IFS= read -rd '' file; do
    if [[ $file == *.sh || $file == *.bash ]] || head -n 1 "$file" | grep -qaE '^#!.*[/ ](ba)?sh\b'; then
      printf '%s\0' "$file"
    fi
  done
}

lint_gofmt() {
  local changes
  changes=$(known_files '*.go' | xargs -0r "$(go env GOROOT)/bin/gofmt" -s -d) || [[ -n $changes ]]
  [[ -n $changes ]] || return 0
  echo "$changes"
  die "format those files with gofmt -s -w"
}

lint_vet() { go vet ./...; }

lint_go-modules() { check_product_go_files; }

lint_golangci-lint() {
  local bin
  bin=$(conda_tool golangci-lint 2.12.2)
  # Its entries are keyed by content but hold absolute paths, so checkouts cannot share them.
  GOLANGCI_LINT_CACHE=$cache/golangci-lint-cache/$(cksum <<<"$checkout" | cut -d' ' -f1) "$bin/golangci-lint" run ./...
}

# Buildifier's native-* warnings cover the globals that Bazel 9 removed, except for these.
check_removed_globals() {
  local file name status=0
  while IFS= read -rd '' file; do
    for name in cc_static_library CcToolchainConfigInfo PyInfo PyRuntimeInfo; do
      # A file that loads the name has it in quotes.
      if ! grep -q "\"$name\"" "$file" && grep -HnE "^([^#\"\`]*[^#\"\`_[:alnum:]])?$name\b" "$file"; then
        echo "$file: Bazel 9 has no global $name; load it"
        status=1
      fi
    done
  done < <(starlark_files)
  return "$status"
}

lint_buildifier() {
  local bin status=0
  bin=$(conda_tool buildifier 8.5.1)
  starlark_files | xargs -0r "$bin/buildifier" -mode=check -lint=warn -warnings=all || status=1
  check_removed_globals || status=1
  ((status == 0)) || die "$bin/buildifier -lint=fix -warnings=all FILE repairs the format and many warnings"
}

lint_shellcheck() {
  local bin
  bin=$(conda_tool shellcheck 0.11.0)
  shell_scripts | xargs -0r "$bin/shellcheck" --external-sources
}

# The report's page has its types in comments.
lint_deno() {
  local bin verb
  bin=$(conda_tool deno 2.8.0)
  for verb in lint check; do
    known_files '*.js' | DENO_DIR=$cache/deno-cache DENO_NO_UPDATE_CHECK=1 xargs -0r "$bin/deno" "$verb" --quiet
  done
}

lint_actionlint() {
  local bin shellcheck
  bin=$(conda_tool actionlint 1.7.12)
  shellcheck=$(conda_tool shellcheck 0.11.0)
  "$bin/actionlint" -shellcheck="$shellcheck/shellcheck" .github/workflows/*.yaml
}

lint_gazelle() {
  dev_bazel "$checkout" run --ui_event_filters=-info --noshow_progress //:update_build_files -- -mode=diff ||
    die "if that is a diff, apply it with: tools/dev bazel run //:update_build_files"
}

(($# > 0)) || set -- "${linters[@]}"
for linter; do
  [[ " ${linters[*]} " == *" $linter "* ]] || die "no linter is called '$linter'; the names are: ${linters[*]}"
done
need git
need go
cd "$checkout" || exit

failed=()
for linter; do
  say "lint: $linter"
  started=$SECONDS
  # In a condition, bash would ignore errexit for the whole linter.
  set +e
  (
    set -e
    "lint_$linter"
  )
  status=$?
  set -e
  verdict=passed
  ((status == 0)) || verdict=FAILED failed+=("$linter")
  say "lint: $linter $verdict ($((SECONDS - started)) s)"
done
((${#failed[@]} == 0)) || die "lint failed; to repeat only what failed: tools/dev lint ${failed[*]}"
