package recorder

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// A Program says what to run.
type Program struct {
	Path    string
	Args    []string
	Env     []string // Added to the caller's.
	Toolkit string   // The CUDA toolkit whose cuobjdump reads the images.
}

// A program may wait for a value that only a kernel would write.
const timeout = 2 * time.Minute

// Record runs the program. An exit status other than 0 is not an error, since a program that checks its
// results will find them wrong. Death by a signal is one.
func Record(p Program) (*Recording, error) {
	library, err := standIn()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "recording")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	preload := filepath.Join(dir, "librecorder.so")
	if err := os.WriteFile(preload, library, 0o700); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	// AddressSanitizer otherwise insists on being the first library.
	cmd.Env = append(os.Environ(), "LD_PRELOAD="+preload, "RECORDER_DIR="+dir, "ASAN_OPTIONS=verify_asan_link_order=0")
	cmd.Env = append(cmd.Env, p.Env...)
	output, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	if err != nil && (!errors.As(err, &exit) || !exit.Exited()) {
		return nil, fmt.Errorf("%s: %w\n%s", p.Path, err, output)
	}

	r := &Recording{Output: string(output), ExitCode: cmd.ProcessState.ExitCode()}
	if err := r.load(dir, p.Toolkit); err != nil {
		return nil, fmt.Errorf("reading the recording of %s: %w", p.Path, err)
	}
	return r, nil
}

//go:embed cudart
var sources embed.FS

// standIn compiles the library once. It is kept in memory, so that nothing is left to clean up at exit.
var standIn = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "recorder")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, sources); err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(dir, "cudart", "*.c"))
	if err != nil {
		return nil, err
	}
	library := filepath.Join(dir, "librecorder.so")
	args := append([]string{"-shared", "-fPIC", "-pthread", "-Wall", "-Werror", "-o", library}, files...)
	if out, err := exec.Command(cmp.Or(os.Getenv("CC"), "cc"), args...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the stand-in for libcudart: %w\n%s", err, out)
	}
	return os.ReadFile(library)
})
