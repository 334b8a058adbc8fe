// Docgen writes docs/reference.md from the docstrings of the public .bzl files. It reads them with a
// parser, so that the module needs no dependency on Stardoc. It also writes docs/nvcc-options.md.
package main

//go:generate go run . -root ../.. -output ../../docs

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	root := flag.String("root", ".", "the module's directory")
	output := flag.String("output", "", "the directory to write into")
	flag.Parse()
	module := os.DirFS(*root)
	text, err := reference(module, publicFiles(module)...)
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(*output, "reference.md"), []byte(text), 0o666),
			os.WriteFile(filepath.Join(*output, "nvcc-options.md"), []byte(nvccOptions()), 0o666))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "docgen:", err)
		os.Exit(1)
	}
}

// publicFiles gives each .bzl file directly in cuda/, starting with the two that every user loads.
func publicFiles(module fs.FS) []string {
	first := []string{"cuda/defs.bzl", "cuda/extensions.bzl"}
	all, _ := fs.Glob(module, "cuda/*.bzl") // Only a malformed pattern is an error.
	return append(first, slices.DeleteFunc(all, func(file string) bool { return slices.Contains(first, file) })...)
}
