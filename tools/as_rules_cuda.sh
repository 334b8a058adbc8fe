#!/bin/sh
# Renames the module in the current directory to rules_cuda, so that it can override that module.
# `tools/dev release` runs this, and so do the patch_cmds of a git_override; see docs/migrating.md.
set -eu
sed -i '/^module($/,/^)$/s/^    name = "rules_fatbin",$/    name = "rules_cuda",\n    repo_name = "rules_fatbin",/' MODULE.bazel
grep -q '^    name = "rules_cuda",$' MODULE.bazel
