package includes

import (
	"slices"
	"strings"
	"testing"
)

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGeneratedDirectoriesAreSoughtInEveryConfiguration(t *testing.T) {
	files := strings.Fields("a.h bazel-out/one/bin/b.h bazel-out/two/bin/c.h bazel-out/one/bin/d.h")
	expect(t, Flags("-I", []string{"src", "bazel-out/*/bin/p"}, files), "-I src -I bazel-out/one/bin/p -I bazel-out/two/bin/p")
}

func TestUnused(t *testing.T) {
	headers := strings.Fields("p/read.h p/unread.h q/read.h p/tree p/idle_tree p/linked.h")
	expect(t, Unused(headers, strings.Fields("./q/../p/read.h p/tree/deep/a.h /elsewhere/linked.h")), "p/unread.h q/read.h p/idle_tree")
}

func TestPreprocessorFlags(t *testing.T) {
	preprocessor, others := PreprocessorFlags(strings.Fields("-DA -E -U A -isystem -x -Xclang -Ib -include c.h -Id a.cu"))
	expect(t, preprocessor, "-DA -U A -isystem -x -Id")
	expect(t, others, "-E -Xclang -Ib -include c.h a.cu")
}
