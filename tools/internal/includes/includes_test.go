package includes

import (
	"errors"
	"os"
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
	expect(t, Resolve([]string{"src", "bazel-out/*/bin/p"}, files), "src bazel-out/one/bin/p bazel-out/two/bin/p")
}

func TestUnused(t *testing.T) {
	headers := strings.Fields("p/read.h p/unread.h q/read.h p/tree p/idle_tree p/linked.h")
	expect(t, Unused(headers, strings.Fields("./q/../p/read.h p/tree/deep/a.h /elsewhere/linked.h")), "p/unread.h q/read.h p/idle_tree")
}

func TestUndeclared(t *testing.T) {
	elsewhere := t.TempDir()
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile(elsewhere+"/linked.h", nil, 0o666), os.Symlink(elsewhere+"/linked.h", "linked.h")); err != nil {
		t.Fatal(err)
	}
	read := append(strings.Fields("./p/a.h p/tree/b.h q/../p/hidden.h p/hidden.h /usr/lib/../include/stdio.h /usr/included.h"), elsewhere+"/linked.h")
	expect(t, Undeclared(read, strings.Fields("p/a.h p/tree linked.h"), []string{"/usr/include"}), "p/hidden.h /usr/included.h")
}
