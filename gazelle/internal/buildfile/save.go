package buildfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/bazelbuild/bazel-gazelle/rule"
)

// Save replaces a BUILD file in one step. Gazelle truncates a file and then writes it, which leaves half a
// file when the disk fills up or the process is killed. After Save it finds nothing left to write.
func Save(f *rule.File) error {
	content := f.Format()
	if bytes.Equal(content, f.Content) {
		return nil
	}
	name := f.Path
	old, err := os.Lstat(name)
	if err == nil && old.Mode()&os.ModeSymlink != 0 {
		if name, err = filepath.EvalSymlinks(name); err == nil {
			old, err = os.Stat(name)
		}
		if err != nil {
			return err
		}
	}
	// Not os.CreateTemp, which ignores the umask.
	temporary := filepath.Join(filepath.Dir(name), fmt.Sprintf(".%s.%d", filepath.Base(name), os.Getpid()))
	err = os.WriteFile(temporary, content, 0o666)
	if err == nil && old != nil {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may not exist, and err is the one to report
		return fmt.Errorf("%s is left as it was, because it could not be written: %w", f.Path, errors.Unwrap(err))
	}
	f.Content = content
	return nil
}
