// Package glue writes what joins host objects to device code: the objects that hold fatbins, and the
// code that registers a device link with the CUDA runtime.
package glue

import (
	"io"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// The sections in which NVIDIA's tools look.
const (
	ImageSection            = ".nv_fatbin"
	RelocatableImageSection = "__nv_relfatbin"
	ModuleIDSection         = "__nv_module_id"
)

// EmptyFatbin is a fatbin with no images.
const EmptyFatbin = "\x50\xed\x55\xba\x01\x00\x10\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// PlaceholderC is C for an empty fatbin. Every object with a wrapper needs one, since nvlink, which nvcc runs on all
// that it links, fails on a wrapper without a fatbin beside it.
// It is in assembly because C cannot give a section the flag that MarkLarge sets.
const PlaceholderC = `#ifdef __x86_64__
__asm__(".pushsection .nv_fatbin, \"0x10000002\"\n.balign 8\n.quad 0x00100001ba55ed50, 0\n.popsection");
#else
__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n.quad 0x00100001ba55ed50, 0\n.popsection");
#endif`

// MarkLarge lets the linker put an object's fatbins where they do not come between code and data, which on x86-64
// must be within 2 GB of each other. Every object needs it, or gold makes two sections of one name.
func MarkLarge(e *elfobj.Editor) {
	e.MarkLarge(ImageSection, RelocatableImageSection)
}

// WriteImageObject writes the object that holds the fatbin of one source.
func WriteImageObject(output string, machine elfobj.Machine, u unit.Unit, path string, relocatable bool) error {
	object := elfobj.Data{Machine: machine}
	image := elfobj.Blob{Section: ImageSection, Symbols: []string{u.ImageSymbol()}}
	if relocatable {
		image.Section = RelocatableImageSection
		image.Symbols = append(image.Symbols, u.PresenceSymbol())
		object.Blobs = forNvlink(u.ID() + "\x00")
		// A link that a library offers comes last on the command line, when bfd has passed the runtime by.
		object.Wants = []string{"__cudaRegisterFatBinary"}
	}
	return writeWithImage(output, object, image, path, fatbin.Origin{Target: u.Label, Source: u.Source})
}

// forNvlink returns the sections by which nvlink knows an object's modules, should someone link it outside Bazel.
// It passes over an object without a section for wrappers.
func forNvlink(ids string) []elfobj.Blob {
	wrappers := textBlob(".nvFatBinSegment", "")
	wrappers.Writable = true
	return []elfobj.Blob{textBlob(ModuleIDSection, ids), wrappers}
}

func textBlob(section, text string) elfobj.Blob {
	return elfobj.Blob{Section: section, Size: int64(len(text)), Content: strings.NewReader(text)}
}

// WriteArrayObject writes an object in which symbol is the file at path and then a NUL. It returns the file's size.
func WriteArrayObject(output string, machine elfobj.Machine, symbol, path string) (int64, error) {
	file, size, err := action.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	array := elfobj.Blob{
		Section: ".rodata." + symbol, Symbols: []string{symbol}, Exported: true,
		Size: size + 1, Content: io.MultiReader(file, strings.NewReader("\x00")),
	}
	return size, action.WriteFile(output, elfobj.Data{Machine: machine, Blobs: []elfobj.Blob{array}}.Write)
}

// writeWithImage streams the file at path into image, and writes object with that and its name added.
func writeWithImage(output string, object elfobj.Data, image elfobj.Blob, path string, origin fatbin.Origin) error {
	file, size, err := action.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	record, err := origin.Record(io.NewSectionReader(file, 0, size))
	if err != nil {
		return err
	}
	name := textBlob(fatbin.OriginSection, record)
	image.Size, image.Content, image.Large, name.Unloaded = size, file, true, true
	object.Blobs = append(object.Blobs, image, name)
	return action.WriteFile(output, object.Write)
}
