package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed declarations.h.in
var declarations string

// prepareToolkit writes the files that entries need beside the user's own, and returns the flags that find them.
func (p *project) prepareToolkit() ([]string, error) {
	toolkit := p.toolkit()
	if toolkit == nil {
		return prepareDeclarations(p.supportDir("no-toolkit"))
	}
	var major, minor int
	if _, err := fmt.Sscanf(toolkit.toolkitVersion, "%d.%d", &major, &minor); err != nil {
		return nil, fmt.Errorf("the toolkit version %q is not MAJOR.MINOR", toolkit.toolkitVersion)
	}
	// The toolkit may be in pieces, so clang gets a directory that only states the version. It is searched
	// last, and has empty forms of the headers that clang includes whether or not the toolkit has them.
	dir := p.supportDir("cuda-" + toolkit.toolkitVersion)
	flags := []string{"--cuda-path=" + dir, "--no-cuda-version-check", "-Wno-unknown-cuda-version"}
	for _, include := range toolkit.toolkitDirs {
		flags = append(flags, "-isystem", p.locate(include))
	}
	return flags, writeFiles(dir, map[string]string{
		"bin/.keep":                         "",
		"include/cuda.h":                    fmt.Sprintf("#define CUDA_VERSION %d\n", major*1000+minor*10),
		"include/curand_mtgp32_kernel.h":    "",
		"include/texture_fetch_functions.h": "",
		// Never read. Under -nocudalib the device side would not learn the version, and take launches for those of CUDA 9.
		"nvvm/libdevice/libdevice.10.bc": "",
	})
}

func prepareDeclarations(dir string) ([]string, error) {
	const name = "rules_fatbin_declarations.h"
	files := map[string]string{name: declarations}
	for _, header := range []string{"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "vector_types.h"} {
		files[header] = "#include <" + name + ">\n"
	}
	return []string{"-nocudainc", "-nocudalib", "--no-cuda-version-check", "-Wno-unknown-cuda-version", "-isystem", dir, "-include", name}, writeFiles(dir, files)
}

// writeFiles leaves alone what is right already, or clangd would parse every file again.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && string(old) == content {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}
