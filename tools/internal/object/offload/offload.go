// Package offload reads the section in which clang's new offload driver keeps an object's device code:
// https://clang.llvm.org/docs/OffloadingDesign.html#offloading-binary-format
package offload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Section is the section's name.
const Section = ".llvm.offloading"

// EntryPrefix starts the symbol of the entry that describes each kernel and variable on the host side.
const EntryPrefix = ".offloading.entry."

// Image is the relocatable device code for one arch.
type Image struct {
	Arch      string
	IsBitcode bool
	// Offset counts from the start of the section.
	Offset, Size int64
}

const magic = "\x10\xff\x10\xad"

type header struct {
	Magic                        [4]byte
	Version                      uint32
	Size, EntryOffset, EntrySize uint64
}

type entry struct {
	Kind, Language                                     uint16
	Flags                                              uint32
	StringsOffset, StringCount, ImageOffset, ImageSize uint64
}

// The kinds of image.
const (
	object  = 1
	bitcode = 2
	cubin   = 3
)

var errDamaged = errors.New("its " + Section + " section is damaged")

// Read returns the images for NVIDIA's GPUs. The section holds one container for each image.
func Read(section *io.SectionReader) ([]Image, error) {
	var images []Image
	for start := int64(0); start < section.Size(); {
		var h header
		if read(section, uint64(start), &h) != nil || string(h.Magic[:]) != magic || h.Size == 0 || h.Size > uint64(section.Size()-start) {
			return nil, errDamaged
		} else if h.Version != 1 {
			return nil, fmt.Errorf("its device code is in version %d of clang's container, and rules_fatbin knows only version 1", h.Version)
		}
		container := io.NewSectionReader(section, start, int64(h.Size))
		var e entry
		if read(container, h.EntryOffset, &e) != nil || e.ImageOffset > h.Size || e.ImageSize > h.Size-e.ImageOffset {
			return nil, errDamaged
		}
		properties, err := readProperties(container, e)
		if err != nil {
			return nil, err
		}
		if properties["triple"] == "nvptx64-nvidia-cuda" && (e.Kind == object || e.Kind == bitcode || e.Kind == cubin) {
			images = append(images, Image{properties["arch"], e.Kind == bitcode, start + int64(e.ImageOffset), int64(e.ImageSize)})
		}
		start += int64(h.Size+7) &^ 7
	}
	return images, nil
}

func read(from *io.SectionReader, offset uint64, value any) error {
	if offset > uint64(from.Size()) {
		return errDamaged
	}
	return binary.Read(io.NewSectionReader(from, int64(offset), int64(binary.Size(value))), binary.LittleEndian, value)
}

func readProperties(container *io.SectionReader, e entry) (map[string]string, error) {
	properties := map[string]string{}
	for i := range e.StringCount {
		var offsets [2]uint64
		if read(container, e.StringsOffset+i*16, &offsets) != nil {
			return nil, errDamaged
		}
		var pair [2]string
		for j, offset := range offsets {
			text := make([]byte, 64) // Longer than the properties that matter here.
			length, _ := container.ReadAt(text, int64(min(offset, uint64(container.Size()))))
			text, _, _ = bytes.Cut(text[:length], []byte{0})
			pair[j] = string(text)
		}
		properties[pair[0]] = pair[1]
	}
	return properties, nil
}
