// Docgen writes docs/reference.md from the docstrings of the public .bzl files. It reads them with a
// parser, so that the module needs no dependency on Stardoc.
package main

//go:generate go run . -root ../.. -output ../../docs/reference.md

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

func main() {
	root := flag.String("root", ".", "the module's directory")
	output := flag.String("output", "", "the file to write")
	flag.Parse()
	module := os.DirFS(*root)
	text, err := reference(module, publicFiles(module)...)
	if err == nil {
		err = os.WriteFile(*output, []byte(text), 0o666)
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
