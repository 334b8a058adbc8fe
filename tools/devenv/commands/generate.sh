# shellcheck shell=bash
# tools/dev generate rewrites the generated files that are checked in: Go from .proto files, the list of
# Go modules that users see, and BUILD files.

: "${checkout:?tools/dev sets this}"
# shellcheck source=tools/devenv/go_modules.sh
source "$checkout/tools/devenv/go_modules.sh"

install_protoc_gen_go() { # DIR VERSION
  # Built inside our module, so that go.sum checks the source.
  go build -o "$1/protoc-gen-go" google.golang.org/protobuf/cmd/protoc-gen-go
}

need go
cd "$checkout" || exit
# Generated files name protoc's version, so it is pinned here and not taken from whichever Bazel is selected.
protoc_bin=$(conda_tool libprotobuf 6.33.5)
plugin_version=$(go list -m -f '{{.Version}}' google.golang.org/protobuf)
plugin_bin=$(provide "protoc-gen-go-$plugin_version" install_protoc_gen_go "$plugin_version")

say "go generate"
PATH=$plugin_bin:$protoc_bin:$PATH go generate ./...
write_product_go_files
say "Gazelle"
dev_bazel "$checkout" run //:update_build_files
