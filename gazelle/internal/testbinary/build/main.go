// Command build writes a Gazelle with this language into a directory. The end-to-end tests
// use it, because building one with Bazel in their workspace would first compile Go's standard library twice.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/testbinary"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: build DIRECTORY [GAZELLE_VERSION]")
	}
	_, err := testbinary.Build(os.Args[1], strings.Join(os.Args[2:], ""))
	if err != nil {
		log.Fatal(err)
	}
}
