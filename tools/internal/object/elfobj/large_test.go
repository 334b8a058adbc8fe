package elfobj

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Whether gold meets the fault that addPageEnd describes depends on the sizes of the sections.
func TestGoldLinksLargeSectionsOfAnySize(t *testing.T) {
	if _, err := exec.LookPath("ld.gold"); err != nil || runtime.GOARCH != "amd64" {
		t.Skip("this needs gold for x86-64")
	}
	machine, _ := MachineFor("x86_64")
	dir := t.TempDir()
	run := func(args ...string) {
		t.Helper()
		command := exec.Command(args[0], args[1:]...)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	}
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// The alignment makes gold pad the RELRO data, and the array ends the writable segment late in a page.
	write("main.c", []byte(`extern const char image[];
const char *const volatile address __attribute__((aligned(256), section(".data.rel.ro"))) = image;
volatile char late[3000];
int main(void) { return *address + late[0]; }
`))
	run("cc", "-fPIC", "-c", "main.c")
	for size := 4096; size < 8192; size += 512 {
		var object bytes.Buffer
		image := Blob{Section: ".image", Symbols: []string{"image"}, Size: int64(size), Content: bytes.NewReader(make([]byte, size)), Large: true}
		if err := (Data{Machine: machine, Blobs: []Blob{image}}).Write(&object); err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint(size, ".o")
		write(name, object.Bytes())
		for _, page := range []string{"4096", "2097152"} {
			run("cc", "-fuse-ld=gold", "-Wl,-z,relro,-z,now,--gc-sections,-z,max-page-size="+page, "main.o", name)
			run("./a.out")
		}
	}
}
