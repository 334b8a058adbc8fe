package fatbin_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

var oneKernel = []ft.Kernel{{Symbol: "_Z3addPf", Registers: 12, Shared: 1024, Stack: 16}}

// bundle returns a fatbin with one kernel for each of the architectures.
func bundle(archs ...string) []byte {
	var images []ft.Code
	for _, arch := range archs {
		images = append(images, ft.Code{Arch: arch, Kernels: oneKernel})
	}
	return ft.Fatbin(images...)
}

func parse(t *testing.T, data []byte) *fatbin.File {
	t.Helper()
	file, err := fatbin.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFormats(t *testing.T) {
	code := bundle("sm_80", "compute_80")
	object := ft.Host(elf.ET_REL, ft.Loadable(code))
	const long = "a_name_too_long_for_the_header.o"
	const loadable = " .nv_fatbin sm_80 compute_80"
	for name, test := range map[string]struct {
		data   []byte
		format fatbin.Format
		want   []string
		unread int
	}{
		"fatbin":    {code, fatbin.FormatFatbin, []string{"  sm_80 compute_80"}, 0},
		"cubin":     {ft.Code{Arch: "sm_86"}.Bytes(), fatbin.FormatCubin, []string{"  sm_86"}, 0},
		"PTX":       {ft.Code{Arch: "compute_100f"}.Bytes(), fatbin.FormatPTX, []string{"  compute_100f"}, 0},
		"object":    {object, fatbin.FormatObject, []string{loadable}, 0},
		"program":   {ft.Host(elf.ET_EXEC, ft.Loadable(code, code)), fatbin.FormatProgram, []string{loadable, loadable}, 0},
		"PIE":       {ft.Host(elf.ET_DYN, ft.Section{Name: ".interp"}), fatbin.FormatProgram, nil, 0},
		"library":   {ft.Host(elf.ET_DYN, ft.Loadable(code)), fatbin.FormatSharedLibrary, []string{loadable}, 0},
		"lookalike": {ft.Host(elf.ET_REL, ft.Section{Name: ".nv_fatbin2", Data: code}), fatbin.FormatObject, nil, 0},
		"RDC object": {
			ft.Host(elf.ET_REL, ft.Relocatable(bundle("lto_90"))),
			fatbin.FormatObject, []string{" __nv_relfatbin lto_90 relocatable"}, 0,
		},
		"RDC cubin":                    {ft.Code{Arch: "sm_90", Relocatable: true}.Bytes(), fatbin.FormatCubin, []string{"  sm_90 relocatable"}, 0},
		"object of clang's new driver": {ft.Host(elf.ET_REL, ft.Section{Name: ".llvm.offloading"}), fatbin.FormatObject, nil, 1},
		"object with 70,000 sections": {
			ft.Host(elf.ET_REL, append(make([]ft.Section, 70_000), ft.Loadable(code))...), fatbin.FormatObject, []string{loadable}, 0,
		},
		"GNU archive": {
			ft.Archive(ft.Member{Name: "lto.o", Data: []byte("BC\xc0\xde!")}, ft.Member{Name: "a.o", Data: object}, ft.Member{Name: long, Data: object}),
			fatbin.FormatArchive, []string{"a.o" + loadable, long + loadable}, 1,
		},
		"BSD archive": {
			append([]byte("!<arch>\n"), ft.ArchiveMember(fmt.Sprint("#1/", len(long)), append([]byte(long), object...))...),
			fatbin.FormatArchive, []string{long + loadable}, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := parse(t, test.data)
			var got []string
			for _, f := range file.Fatbins {
				words := []string{f.Member, f.Section}
				for _, image := range f.Images {
					words = append(words, image.ArchName())
				}
				if f.Relocatable {
					words = append(words, "relocatable")
				} else if f.Section != "" && !bytes.Equal(test.data[f.Offset:][:f.Size], code) {
					t.Errorf("the %d bytes at %d are not the fatbin", f.Size, f.Offset)
				}
				got = append(got, strings.Join(words, " "))
			}
			if diff := cmp.Diff(test.want, got); diff != "" || file.Format != test.format || len(file.Unread) != test.unread {
				t.Errorf("got format %s, unread %q, fatbins (-want +got):\n%s", file.Format, file.Unread, diff)
			}
		})
	}
}

func TestCubinNamesItsArch(t *testing.T) {
	for _, arch := range []string{"sm_75", "sm_90", "sm_90a", "sm_100", "sm_120a"} {
		for _, cuda12 := range []bool{false, true} {
			if got := parse(t, ft.Code{Arch: arch, CUDA12: cuda12}.Bytes()).Fatbins[0].Images[0].ArchName(); got != arch {
				t.Errorf("CUDA 12: %v: got %s, want %s", cuda12, got, arch)
			}
		}
	}
}

func TestRecursionLeavesTheStackUnknown(t *testing.T) {
	cubin := ft.Code{Arch: "sm_90", Kernels: []ft.Kernel{{Symbol: "k", Stack: math.MaxUint32}}}
	if stack := parse(t, cubin.Bytes()).Fatbins[0].Images[0].Kernels[0].StackBytes; stack != nil {
		t.Errorf("got a stack of %d bytes", *stack)
	}
}

func TestUnknownKindOfImageIsListed(t *testing.T) {
	images := parse(t, patch(bundle("sm_100", "sm_120"), ft.OffsetKind, uint16(16))).Fatbins[0].Images
	if len(images) != 2 || images[0].Kind != fatbin.Unknown || !images[0].Opaque || images[1].Kind != fatbin.SASS {
		t.Errorf("got %+v", images)
	}
}

func TestPTXWrittenByHand(t *testing.T) {
	image := parse(t, []byte(`/* .entry no1 { */ .version 7.8
		.target sm_75, debug
		.file 1 "a .entry no2 // {.cu"
		.extern .entry no3(.param .u64 p);
		.visible .entry twice(); // .entry no4
		.entry
		first(.param .u64 .ptr .global .align 4 p){ret;}
		.visible .entry twice(){ret;}`)).Fatbins[0].Images[0]
	if diff := cmp.Diff([]fatbin.Kernel{{Symbol: "first"}, {Symbol: "twice"}}, image.Kernels); diff != "" {
		t.Error(diff)
	}
	if image.ArchName() != "compute_75" || image.PTXVersion != "7.8" || image.HasVariables {
		t.Errorf("got %+v", image)
	}
}

func TestImageFarLargerThanItsStoredSize(t *testing.T) {
	for _, compression := range []string{"lz4", "zstd"} {
		code := ft.Code{Arch: "compute_90", Kernels: oneKernel, Compression: compression}
		text := append(code.Bytes(), make([]byte, 1<<20)...)
		image := parse(t, ft.FatbinOf(code, text)).Fatbins[0].Images[0]
		if image.Size != uint64(len(text)) || image.StoredSize > image.Size/100 || len(image.Kernels) != 1 {
			t.Errorf("%s: got %+v", compression, image)
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomCode(random *rand.Rand) ft.Code {
	code := ft.Code{
		Arch:        pick(random, "sm_", "compute_") + pick(random, "75", "86", "90", "90a", "100f", "120a"),
		Variable:    pick(random, false, true),
		Relocatable: pick(random, false, false, true),
		CUDA12:      pick(random, false, true),
		Compression: pick(random, "", "lz4", "zstd"),
	}
	for _, number := range random.Perm(random.IntN(5)) {
		code.Kernels = append(code.Kernels, ft.Kernel{
			Symbol:    fmt.Sprint("kernel", number),
			Registers: random.Uint32N(256), Shared: pick[uint32](random, 0, 4, 49152), Stack: random.Uint32N(4096),
		})
	}
	return code
}

// randomFile returns a file of any format that holds fatbins, and the images of each.
func randomFile(random *rand.Rand) (data []byte, written [][]ft.Code) {
	var fatbins [][]byte
	for range 1 + random.IntN(3) {
		images := make([]ft.Code, 1+random.IntN(3))
		for i := range images {
			images[i] = randomCode(random)
		}
		written, fatbins = append(written, images), append(fatbins, ft.Fatbin(images...))
	}
	switch random.IntN(3) {
	case 0:
		return fatbins[0], written[:1]
	case 1:
		return ft.Host(pick(random, elf.ET_EXEC, elf.ET_DYN, elf.ET_REL), ft.Loadable(fatbins...), ft.Wrapper(2)), written
	}
	var members []ft.Member
	for i, one := range fatbins {
		name := strings.Repeat("long", 3*i) + "name.o"
		members = append(members, ft.Member{Name: name, Data: ft.Host(elf.ET_REL, pick(random, ft.Loadable, ft.Relocatable)(one))})
	}
	return ft.Archive(members...), written
}

func wantKernels(code ft.Code) (kernels []fatbin.Kernel) {
	figure := func(value uint32) *uint64 { wide := uint64(value); return &wide }
	for _, written := range code.Kernels {
		kernel := fatbin.Kernel{Symbol: written.Symbol}
		if strings.HasPrefix(code.Arch, "sm_") {
			kernel.Registers = figure(written.Registers)
			if !code.Relocatable {
				kernel.SharedBytes, kernel.StackBytes = figure(written.Shared), figure(written.Stack)
			}
		}
		kernels = append(kernels, kernel)
	}
	slices.SortFunc(kernels, func(a, b fatbin.Kernel) int { return strings.Compare(a.Symbol, b.Symbol) })
	return kernels
}

func TestReadsBackWhatWasWritten(t *testing.T) {
	for seed := range uint64(200) {
		data, written := randomFile(rand.New(rand.NewPCG(seed, 0)))
		file := parse(t, data)
		if len(file.Fatbins) != len(written) {
			t.Fatalf("seed %d: got %d fatbins, want %d", seed, len(file.Fatbins), len(written))
		}
		for i, f := range file.Fatbins {
			if len(f.Images) != len(written[i]) {
				t.Fatalf("seed %d: got %d images, want %d", seed, len(f.Images), len(written[i]))
			}
			for j, image := range f.Images {
				code := written[i][j]
				sizeMatches := image.Size-uint64(len(code.Bytes())) < 8 // Padding counts in an uncompressed image.
				compression := strings.TrimSuffix(string(image.Compression), "none")
				if image.ArchName() != code.Arch || image.HasVariables != code.Variable || compression != code.Compression || !sizeMatches {
					t.Errorf("seed %d: wrote %+v, read %+v", seed, code, image)
				}
				if diff := cmp.Diff(wantKernels(code), image.Kernels); diff != "" {
					t.Errorf("seed %d: %s", seed, diff)
				}
			}
		}
	}
}
