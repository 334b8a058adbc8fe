package facts

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
)

// DigestMachineHeaders digests those of the files that have an absolute path. Bazel does not see when they change.
func DigestMachineHeaders(read []string) (*MachineHeaders, error) {
	machine := &MachineHeaders{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(read))) {
		if !filepath.IsAbs(path) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(content)
		machine.Headers = append(machine.Headers, &MachineHeaders_Header{Path: path, Sha256: sum[:]})
	}
	return machine, nil
}

// Changed returns the first header that this machine has with other content, or does not have. Otherwise it returns "".
func (m *MachineHeaders) Changed() string {
	for _, header := range m.GetHeaders() {
		content, err := os.ReadFile(header.GetPath())
		if sum := sha256.Sum256(content); err != nil || !bytes.Equal(sum[:], header.GetSha256()) {
			return header.GetPath()
		}
	}
	return ""
}
