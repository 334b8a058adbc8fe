#!/bin/sh
# Renames the module in the current directory to rules_cuda, so that it can override that module.
# `tools/dev release` runs this, and so do the patch_cmds of a git_override; see docs/migrating.md.
# Those run on every machine that runs Bazel, so this must work with macOS's sed too.
set -eu
sed 's/^    name = "rules_fatbin",/    name = "rules_cuda", repo_name = "rules_fatbin",/' MODULE.bazel >MODULE.bazel.new
mv MODULE.bazel.new MODULE.bazel
grep -q '^    name = "rules_cuda",' MODULE.bazel
