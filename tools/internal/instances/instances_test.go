package instances

import (
	"math/rand"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, text string) *Template {
	t.Helper()
	template, err := Parse("k/t.cu.in", text)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func TestSource(t *testing.T) {
	const first = "#line 1 \"[T=int] k/t.cu.in\"\n"
	for name, c := range map[string]struct {
		template string
		rows     []Row
		want     string
	}{
		"plain":          {"f<@T@>(a@b, @T@);", []Row{{"T": "int"}}, first + "f<int>(a@b, int);\n\n"},
		"CRLF and a BOM": {"\ufeff@T@ a;\r\n@T@ b;\r\n", []Row{{"T": "int"}}, first + "int a;\nint b;\n\n"},
		"two rows":       {"@T@", []Row{{"T": "int"}, {"T": "S<1, 2>"}}, first + "int\n\n#line 1 \"[T=S<1, 2>] k/t.cu.in\"\nS<1, 2>\n\n"},
		"a value is text": {"@T@", []Row{{"T": `"@T@ $1 \n"`}},
			"#line 1 \"[T='@T@ $1 /n'] k/t.cu.in\"\n\"@T@ $1 \\n\"\n\n"},
		"a value of two lines": {"@T@ /*\n*/\nb", []Row{{"T": "x\ny"}},
			"#line 1 \"[T=x y] k/t.cu.in\"\nx\ny /*\n*/\n#line 3 \"[T=x y] k/t.cu.in\"\nb\n\n"},
		"a raw string stays": {"@T@ s = R\"x(\n)\"\n#include \"a.h\"\n)x\";", []Row{{"T": "int"}},
			first + "int s = R\"x(\n)\"\n#include \"a.h\"\n)x\";\n\n"},
		"includes": {"auto s = \"/*\"; // R\"(\n # include \"../@T@.h\" // why\n#include <b.h>", []Row{{"T": "int"}},
			"#if __has_include(\"int.h\")\n#define CUDA_INSTANCES_HEADER_0 \"int.h\"\n#else\n#define CUDA_INSTANCES_HEADER_0 \"../int.h\"\n#endif\n" +
				first + "auto s = \"/*\"; // R\"(\n # include CUDA_INSTANCES_HEADER_0 // why\n#include <b.h>\n\n"},
	} {
		_, got, _ := strings.Cut(parse(t, c.template).Source(c.rows), "\n")
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestCheck(t *testing.T) {
	template := parse(t, "@T@\n@N@")
	for want, row := range map[string]Row{
		"k/t.cu.in:2 has @N@, but there are values only for T": {"T": "a"},
		"k/t.cu.in has no @M@":                                 {"T": "a", "N": "1", "M": "2"},
	} {
		if err := template.Check(row, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := template.Check(Row{"T": "a", "N": "1", "M": "2"}, []string{"M"}); err != nil {
		t.Error(err)
	}
	if _, err := Parse("t.cu.in", "\xff\xfe@\x00T\x00"); err == nil {
		t.Error("UTF-16 was taken")
	}
}

func TestTextWithoutDirectivesIsKept(t *testing.T) {
	pieces := []string{"/*", "*/", "//", `"`, "'", `R"(`, `)"`, `\`, "\n", "@", "1'0", " ", "(", "@T@"}
	random := rand.New(rand.NewSource(1))
	for range 2000 {
		text := "x"
		for range random.Intn(20) {
			text += pieces[random.Intn(len(pieces))]
		}
		text += "x\n"
		got := strings.SplitN(parse(t, text).Source([]Row{{"T": "v"}}), "\n", 3)[2]
		if want := strings.ReplaceAll(text, "@T@", "v") + "\n"; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
