// Package cuobjdump reads device code with NVIDIA's cuobjdump, so that tests judge a build by a tool that
// shares no code with the rules.
package cuobjdump

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Kind is the form of an image, spelled as the prefix of its arch in the `archs` flag.
type Kind string

// The forms that a fatbin can hold.
const (
	Cubin Kind = "sm"
	PTX   Kind = "compute"
	LTO   Kind = "lto"
)

// An Image is one entry of a fatbin.
type Image struct {
	Kind Kind
	Arch string // "80", "90a"
	// Defined holds the names of its functions and variables. It is empty for LTO IR, which cuobjdump cannot read.
	Defined map[string]bool
}

// String gives "sm_80", "compute_80" or "lto_80".
func (i Image) String() string { return string(i.Kind) + "_" + i.Arch }

// Names gives the String of each image.
func Names(images []Image) []string {
	var names []string
	for _, image := range images {
		names = append(names, image.String())
	}
	return names
}

// Images lists the images in a fatbin, object, archive or program, in order. In a program that has been
// device-linked, the relocatable images are left out.
func Images(toolkit, file string) ([]Image, error) {
	text, err := run(toolkit, "--dump-elf-symbols", "--dump-ptx", file)
	if err != nil {
		return nil, err
	}
	return parseImages(text), nil
}

func run(toolkit string, args ...string) (string, error) {
	bin := filepath.Join(toolkit, "bin")
	cmd := exec.Command(filepath.Join(bin, "cuobjdump"), args...)
	// It looks for nvdisasm on PATH.
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(out), nil
}

var (
	heading = regexp.MustCompile(`(?m)^Fatbin (elf|ptx|nvvm) code:\n=+\narch = [a-z]+_(\w+)$`)
	kinds   = map[string]Kind{"elf": Cubin, "ptx": PTX, "nvvm": LTO}
)

// A section is what cuobjdump prints about one image.
type section struct {
	image Image
	text  string
}

func splitSections(text string) []section {
	var sections []section
	matches := heading.FindAllStringSubmatchIndex(text, -1)
	for i, m := range matches {
		end := len(text)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		sections = append(sections, section{Image{Kind: kinds[text[m[2]:m[3]]], Arch: text[m[4]:m[5]]}, text[m[1]:end]})
	}
	return sections
}

func parseImages(text string) []Image {
	var images []Image
	for _, s := range splitSections(text) {
		switch s.image.Kind {
		case Cubin:
			s.image.Defined = definedInCubin(s.text)
		case PTX:
			s.image.Defined = definedInPTX(s.text)
		}
		images = append(images, s.image)
	}
	return images
}

// definedInCubin reads lines of type, binding, visibility, "U" if undefined, and name.
func definedInCubin(text string) map[string]bool {
	defined := map[string]bool{}
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 4 && strings.HasPrefix(f[0], "STT_") {
			defined[f[3]] = true
		}
	}
	return defined
}

// A declaration starts with .extern, or has ";" where a definition has its body, and so matches neither.
var (
	ptxFunction = regexp.MustCompile(`(?m)^\s*(?:\.(?:visible|weak)\s+)?\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{`)
	ptxVariable = regexp.MustCompile(`(?m)^\s*(?:\.(?:visible|weak|common)\s+)?\.(?:global|const)\s+(?:\.\S+\s+(?:\d+\s+)?)+([\w$]+)`)
)

func definedInPTX(text string) map[string]bool {
	defined := map[string]bool{}
	for _, pattern := range []*regexp.Regexp{ptxFunction, ptxVariable} {
		for _, m := range pattern.FindAllStringSubmatch(text, -1) {
			defined[m[1]] = true
		}
	}
	return defined
}
