module github.com/rules-fatbin/rules_fatbin

go 1.24.0

require (
	github.com/bazelbuild/bazel-gazelle v0.47.0
	github.com/bazelbuild/buildtools v0.0.0-20250930140053-2eb4fccefb52
	github.com/bmatcuk/doublestar/v4 v4.9.1
	github.com/google/go-cmp v0.6.0
	github.com/google/renameio/v2 v2.0.0
	github.com/ianlancetaylor/demangle v0.0.0-20230524184225-eabc099b10ab
	github.com/klauspost/compress v1.15.11
	github.com/mattn/go-shellwords v1.0.12
	github.com/pierrec/lz4/v4 v4.1.15
	github.com/pmezard/go-difflib v1.0.0
	go.starlark.net v0.0.0-20250906160240-bf296ed553ea
	golang.org/x/sync v0.11.0
	google.golang.org/protobuf v1.36.3
)

require (
	golang.org/x/mod v0.20.0 // indirect
	golang.org/x/sys v0.28.0 // indirect
	golang.org/x/tools/go/vcs v0.1.0-deprecated // indirect
)
