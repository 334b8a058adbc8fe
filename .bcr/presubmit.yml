# The registry's machines have no CUDA toolkit, so this builds the programs that need none.
matrix:
  platform: [debian11, ubuntu2204]
  bazel: [7.x, 8.x, 9.x]
tasks:
  verify_targets:
    name: Build the tools
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_targets:
      - "@rules_fatbin//gazelle"
      - "@rules_fatbin//tools/inspect"
      - "@rules_fatbin//tools/report"
