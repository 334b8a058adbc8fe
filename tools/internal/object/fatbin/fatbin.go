// Package fatbin reads the device code in programs, libraries, objects, fatbins, cubins and PTX files,
// and works out which GPUs can run it.
//
// A host file holds a fatbin for each source and each device link. A fatbin holds images of the same
// code for several architectures, and the driver loads one of them. NVIDIA publishes neither the
// fatbin layout nor the cubin's attributes: they were observed in the output of CUDA 12.9 and 13.0,
// and the end-to-end tests compare what this package reads with cuobjdump.
//
// Input is not trusted. Every size and offset is checked against the bytes that exist before it is used.
package fatbin

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/ar"
)

// A Format is a kind of file.
type Format string

// The formats that Parse reads. Stored reports hold these values, and those of Kind and Compression.
const (
	FormatProgram       Format = "program"
	FormatSharedLibrary Format = "shared_library"
	FormatObject        Format = "object"
	FormatArchive       Format = "archive"
	FormatFatbin        Format = "fatbin"
	FormatCubin         Format = "cubin"
	FormatPTX           Format = "ptx"
)

// A Kind is the form of the code in an image.
type Kind string

// The kinds of image.
const (
	SASS    Kind = "sass"
	PTX     Kind = "ptx"
	LTOIR   Kind = "lto_ir"
	Unknown Kind = "unknown"
)

// A Compression is the way in which a fatbin stores an image.
type Compression string

// The compressions that fatbinary offers.
const (
	Uncompressed Compression = "none"
	LZ4          Compression = "lz4"
	Zstd         Compression = "zstd"
)

// A File is the device code of one file. A bare cubin or PTX file counts as a fatbin of one image.
type File struct {
	Format  Format
	Fatbins []Fatbin
	// DeviceLinked says that the file registers the result of a device link.
	DeviceLinked bool
	// Unread has a sentence for each part of the file that may hold device code and was passed over.
	Unread []string
}

// A Fatbin is a set of alternative images.
type Fatbin struct {
	Origin
	Member  string // In an archive.
	Section string // In a host ELF file.
	Offset  uint64 // From the start of the file.
	Size    uint64
	// Relocatable code is the input of a device link, and cannot be loaded as it is.
	Relocatable bool
	// LinkedByDriver marks relocatable code of which the device link made no machine code. The driver links its PTX.
	LinkedByDriver bool
	Images         []Image
}

// An Image is device code for one architecture.
type Image struct {
	Kind        Kind
	Arch        Arch
	PTXVersion  string // For PTX only.
	Compression Compression
	StoredSize  uint64
	Size        uint64 // After decompression.
	// Opaque says that the contents are in an encoding that only NVIDIA's tools read.
	Opaque       bool
	Kernels      []Kernel // Sorted by symbol.
	HasVariables bool

	relocatable bool
}

// A Kernel is a __global__ function. A nil figure is one that the image does not settle: PTX has none,
// the device link decides shared memory and stack, and recursion leaves the stack without a bound.
type Kernel struct {
	Symbol      string
	Registers   *uint64 // Per thread.
	SharedBytes *uint64 // Static, per block.
	StackBytes  *uint64 // Per thread.
	CodeBytes   *uint64
	// CodeChecksum is a CRC of those bytes, or 0.
	CodeChecksum uint32
	// The spills are the widths of the instructions that move registers to and from the stack, as ptxas -v gives them.
	SpillStoreBytes, SpillLoadBytes *uint64
}

var (
	// ErrDamaged is wrapped by the error for a file that is truncated or contradicts itself.
	ErrDamaged = errors.New("truncated or damaged")
	// ErrUnsupported is wrapped by the error for a file of another format.
	ErrUnsupported = errors.New("unsupported file")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func unsupported(reason string) error {
	return fmt.Errorf("%w: %s", ErrUnsupported, reason)
}

// Parse reads a whole file. The result does not refer to data.
func Parse(data []byte) (*File, error) {
	file := &File{}
	if err := file.read(data); err != nil {
		return nil, err
	}
	file.markLinkedByDriver()
	return file, nil
}

func (f *File) read(data []byte) error {
	switch {
	case len(data) == 0:
		return damaged("the file is empty")
	case isELF(data):
		object, err := parseELF(data)
		if err != nil {
			return err
		}
		if object.isCubin() {
			f.Format = FormatCubin
		} else {
			f.Format = object.hostFormat()
		}
		return f.readELF(object, place{})
	case isFatbin(data):
		f.Format = FormatFatbin
		return f.readFatbins(data, place{})
	case bytes.HasPrefix(data, []byte(ar.Magic)):
		f.Format = FormatArchive
		return f.readArchive(data)
	case bytes.HasPrefix(data, []byte(ar.ThinMagic)):
		return unsupported("a thin archive only names its members; inspect those instead")
	case isPTX(data):
		f.Format = FormatPTX
		image := bareImage(PTX, data)
		if err := image.readPTX(data); err != nil {
			return err
		}
		f.addBare(image, place{})
		return nil
	}
	return unsupported("it is not an ELF program, library or object, an archive, a fatbin, a cubin or PTX")
}

// A place says where in the file some bytes lie.
type place struct {
	member, section string
	offset          uint64
}

func bareImage(kind Kind, data []byte) Image {
	return Image{Kind: kind, Compression: Uncompressed, StoredSize: uint64(len(data)), Size: uint64(len(data))}
}

func (f *File) addBare(image Image, at place) {
	f.Fatbins = append(f.Fatbins, Fatbin{
		Member: at.member, Offset: at.offset, Size: image.Size, Relocatable: image.relocatable, Images: []Image{image},
	})
}

// span returns the size bytes at offset, if they exist.
func span(data []byte, offset, size uint64, what string) ([]byte, error) {
	if length := uint64(len(data)); offset > length || size > length-offset {
		return nil, damaged("%s needs %d bytes, but %d remain", what, size, length-min(offset, length))
	}
	return data[offset : offset+size], nil
}
