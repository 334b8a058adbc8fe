// Package inspect describes the device code in a file: what it holds, where its bytes go, and which GPUs can run it.
// The inspect command and cuda_inspect_test both print and judge its reports.
package inspect

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// Load describes a program, library, object, archive, fatbin, cubin or PTX file, or opens a stored report.
func Load(path string) (*Report, error) { return LoadAs(path, path) }

// LoadAs is Load for a file that the user knows by another name.
func LoadAs(path, name string) (*Report, error) {
	data, release, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	defer release()
	loaded, err := Describe(name, data)
	switch {
	case errors.Is(err, fatbin.ErrDamaged):
		return nil, fmt.Errorf("%s: %w; build or copy it again", name, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return loaded, nil
}

// Describe is Load for a file's bytes.
func Describe(name string, data []byte) (*Report, error) {
	if isJSON(data) {
		return readReport(name, data)
	}
	file, err := fatbin.Parse(data)
	if err != nil {
		return nil, err
	}
	return newReport(name, len(data), file), nil
}

// mapFile does not read the file, since CUDA libraries reach gigabytes and most of that is never looked at.
func mapFile(path string) (data []byte, release func(), err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a regular file; name a program, library, object or fatbin", path)
	case info.Size() == 0:
		return nil, func() {}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if data, err = syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE); err != nil {
		return nil, nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	return data, func() { _ = syscall.Munmap(data) }, nil
}
