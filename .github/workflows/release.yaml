# A tag vVERSION makes a GitHub release with both archives, and proposes it to the Bazel Central Registry.
name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  release:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Make the archives
        run: |
          tools/dev release "$RUNNER_TEMP/release" \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" >"$RUNNER_TEMP/override"
      - name: Publish them
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cat >"$RUNNER_TEMP/notes.md" <<END
          [What changed]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md). Built with $(go env GOVERSION).

          ~~~starlark
          $(cat "$RUNNER_TEMP/override")
          ~~~
          END
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes.md" "$RUNNER_TEMP"/release/*.tar.gz

  registry:
    needs: release
    uses: bazel-contrib/publish-to-bcr/.github/workflows/publish.yaml@v1.4.2
    with:
      tag_name: ${{ github.ref_name }}
      registry_fork: ${{ github.repository_owner }}/bazel-central-registry
      # The registry takes attestations only from bazel-contrib's own release workflow.
      attest: false
    permissions:
      contents: write
    secrets:
      publish_token: ${{ secrets.BCR_PUBLISH_TOKEN }}
