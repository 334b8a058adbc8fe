package elfobj

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func output(t *testing.T, command ...string) string {
	t.Helper()
	printed, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, printed)
	}
	return string(printed)
}

// With very many sections, ELF keeps their number, and the section of each symbol, somewhere else.
func TestEditsOfFunctionsSurviveALink(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, padding := range []int{0, 66000} {
		for _, name := range []string{"a", "b"} {
			source := fmt.Sprintf(`extern "C" int printf(const char*, ...);
asm(".macro pad\n.section .text.pad\\@\n.endm\n.rept %d\npad\n.endr\n.text");
extern "C" inline void shared() { printf("%s"); }
extern "C" void %[2]s() { shared(); }
__attribute__((constructor)) static void first() { printf("1"); }
__attribute__((constructor)) static void second() { printf("2"); }
`, padding, name)
			if err := os.WriteFile(name+".cc", []byte(source), 0o666); err != nil {
				t.Fatal(err)
			}
			output(t, "gcc", "-c", name+".cc")
			err := Edit(name+".o", func(e *Editor) error {
				named, err := e.FunctionsNamedBy(e.Functions(func(function string) bool { return function == name })[0])
				if err != nil || len(named) != 1 {
					return fmt.Errorf("%s names %v: %w", name, named, err)
				}
				e.Privatize(named[0], "shared."+name)
				return e.RunEarlier(e.Functions(func(function string) bool { return strings.Contains(function, "second") })[0])
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := os.WriteFile("main.c", []byte("void a(), b(), shared(); int main() { a(); b(); shared(); }"), 0o666); err != nil {
			t.Fatal(err)
		}
		output(t, "gcc", "-fuse-ld=gold", "main.c", "a.o", "b.o")
		if got := output(t, "./a.out"); got != "2211aba" {
			t.Errorf("with %d more sections the program printed %q", padding, got)
		}
	}
}
