// Docgen writes docs/reference.md from the docstrings of the public .bzl files. It reads them with a
// parser, so that the module needs no dependency on Stardoc.
package main

//go:generate go run . -root ../.. -output ../../docs/reference.md

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	root := flag.String("root", ".", "the module's directory")
	output := flag.String("output", "", "the file to write")
	flag.Parse()
	text, err := reference(os.DirFS(*root), "cuda/defs.bzl", "cuda/extensions.bzl")
	if err == nil {
		err = os.WriteFile(*output, []byte(text), 0o666)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "docgen:", err)
		os.Exit(1)
	}
}
