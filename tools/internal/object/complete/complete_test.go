package complete

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

func TestEveryTruncationIsFound(t *testing.T) {
	cubin := fatbintest.Code{Arch: "sm_80"}
	const ptxHead = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k()\n"
	for name, c := range map[string]struct {
		whole []byte
		// from is where truncation starts to show. PTX that ends between two functions is valid.
		from int
	}{
		"a.cubin":  {cubin.Bytes(), 0},
		"a.fatbin": {fatbintest.Fatbin(cubin), 0},
		"a.ptx":    {[]byte(ptxHead + "{\n\t{\n\tret;\n\t}\n}\n"), len(ptxHead) + 1},
	} {
		path := filepath.Join(t.TempDir(), name)
		for length := c.from; length <= len(c.whole); length++ {
			if err := os.WriteFile(path, c.whole[:length], 0o644); err != nil {
				t.Fatal(err)
			}
			if err := Check(path); (err == nil) != (length == len(c.whole)) {
				t.Fatalf("%s with %d bytes of %d: %v", name, length, len(c.whole), err)
			}
		}
	}
}
