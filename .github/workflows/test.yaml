# .ci/run takes its modules from a local registry. This tests the versions that users get from the public one.
name: Test with the public registry

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: Bazel ${{ matrix.bazel }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # The tests unpack Debian's packages, and Bazel's sandbox needs namespaces.
      image: golang:1.26-bookworm
      options: --privileged
    strategy:
      fail-fast: false
      matrix:
        bazel: [7.7.1, 8.7.0, 9.0.0]
    env:
      RULES_FATBIN_BAZEL: ${{ matrix.bazel }}
      RULES_FATBIN_REGISTRY: public
    steps:
      - uses: actions/checkout@v4
      - name: Prepare the container
        run: |
          git config --global --add safe.directory "$PWD"
          apt-get update
          apt-get install --yes --no-install-recommends xz-utils
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Unit and analysis tests
        run: tools/dev bazel test //...
      - name: The examples, under both compilers
        run: tools/dev demo
      - name: End-to-end tests
        # They name repositories and flags as Bazel 8 does.
        if: startsWith(matrix.bazel, '8.')
        run: tools/dev test -v
