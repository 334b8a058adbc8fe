package harness

import "testing"

func TestWriteFiles(t *testing.T) {
	w := &Workspace{Dir: t.TempDir()}
	w.WriteFiles(t, "p", "-- a.cu --\ni-- ;\n\n-- empty --\n-- deep/b.h --\nb\n")
	w.WriteFiles(t, "q", "A comment.\n-- last --\n")
	for name, want := range map[string]string{"p/a.cu": "i-- ;\n\n", "p/empty": "", "p/deep/b.h": "b\n", "q/last": ""} {
		ExpectEqual(t, name, w.Read(t, name), want)
	}
}
