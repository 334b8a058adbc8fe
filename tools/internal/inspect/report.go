package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// People store reports, so every release must read all earlier ones. Within a version, fields and the
// values of string fields may be added; nothing is removed, renamed or given another type or meaning.
// That is why these types are not those of package fatbin, and why the tables are drawn from them alone.
const (
	reportFormat  = "rules_fatbin.inspect"
	reportVersion = 1
)

// A Report is all that is known of one file.
type Report struct {
	Format          string         `json:"format"`
	Version         int            `json:"version"`
	File            fileReport     `json:"file"`
	Fatbins         []fatbinReport `json:"fatbins"`
	NeedsDeviceLink bool           `json:"needs_device_link"`
	GPUs            []gpuReport    `json:"gpus"`
	LaterGPUs       string         `json:"later_gpus,omitempty"`
	Unread          []string       `json:"unread"`
	// These two, and each GPU's KernelsThatRun, are absent from the reports of release 0.1.0.
	KernelCount         int `json:"kernel_count,omitempty"`
	KernelsThatRunLater int `json:"kernels_that_run_on_later_gpus,omitempty"`

	name   string       // Of the file that was opened. File.Path is not that of a stored report.
	parsed *fatbin.File // Nil for a stored report.
}

type fileReport struct {
	Path      string `json:"path"`
	Kind      string `json:"kind"`
	SizeBytes uint64 `json:"size_bytes"`
}

type fatbinReport struct {
	Target         string        `json:"target,omitempty"`
	Source         string        `json:"source,omitempty"`
	Member         string        `json:"member,omitempty"`
	Section        string        `json:"section,omitempty"`
	Offset         uint64        `json:"offset"`
	SizeBytes      uint64        `json:"size_bytes"`
	Relocatable    bool          `json:"relocatable"`
	LinkedByDriver bool          `json:"linked_by_driver,omitempty"`
	Images         []imageReport `json:"images"`
}

type imageReport struct {
	Kind        string         `json:"kind"`
	Arch        string         `json:"arch"`
	PTXVersion  string         `json:"ptx_version,omitempty"`
	Compression string         `json:"compression"`
	StoredBytes uint64         `json:"stored_bytes"`
	SizeBytes   uint64         `json:"size_bytes"`
	Opaque      bool           `json:"opaque"`
	Kernels     []kernelReport `json:"kernels"`
}

type kernelReport struct {
	Symbol          string  `json:"symbol"`
	Name            string  `json:"name"`
	Registers       *uint64 `json:"registers"`
	SharedBytes     *uint64 `json:"shared_bytes"`
	StackBytes      *uint64 `json:"stack_bytes"`
	CodeBytes       *uint64 `json:"code_bytes,omitempty"`
	CodeChecksum    uint32  `json:"code_checksum,omitempty"`
	SpillStoreBytes *uint64 `json:"spill_store_bytes,omitempty"`
	SpillLoadBytes  *uint64 `json:"spill_load_bytes,omitempty"`
}

type gpuReport struct {
	// A string, since as a number 10.0 would be written as 10.
	ComputeCapability string `json:"compute_capability"`
	Example           string `json:"example,omitempty"`
	Runs              string `json:"runs"`
	LackingFatbins    []int  `json:"lacking_fatbins,omitempty"`
	KernelsThatRun    int    `json:"kernels_that_run,omitempty"`
}

const (
	runsNative  = "native"
	runsJIT     = "jit"
	runsLTOLink = "lto_link"
	runsNever   = "no"
)

var runsBySupport = map[fatbin.Support]string{
	fatbin.Native: runsNative, fatbin.ByJIT: runsJIT, fatbin.ByLTOLink: runsLTOLink, fatbin.NoSupport: runsNever,
}

func newReport(path string, size int, file *fatbin.File) *Report {
	names := map[string]string{} // A kernel recurs in every image.
	r := &Report{
		name:            path,
		parsed:          file,
		Format:          reportFormat,
		Version:         reportVersion,
		File:            fileReport{Path: path, Kind: string(file.Format), SizeBytes: uint64(size)},
		KernelCount:     file.KernelCount(),
		NeedsDeviceLink: file.NeedsDeviceLink(),
		Unread:          append([]string{}, file.Unread...),
	}
	r.Fatbins = convert(file.Fatbins, func(f fatbin.Fatbin) fatbinReport {
		return fatbinReport{
			Target: f.Target, Source: f.Source, LinkedByDriver: f.LinkedByDriver,
			Member: f.Member, Section: f.Section, Offset: f.Offset, SizeBytes: f.Size, Relocatable: f.Relocatable,
			Images: convert(f.Images, func(image fatbin.Image) imageReport { return newImageReport(image, names) }),
		}
	})
	r.GPUs = convert(file.GPUs(), func(gpu fatbin.Capability) gpuReport {
		verdict := file.RunsOn(gpu)
		return gpuReport{
			ComputeCapability: gpu.String(), Example: gpu.Example(),
			Runs: runsBySupport[verdict.Support], LackingFatbins: verdict.Lacking, KernelsThatRun: verdict.Kernels,
		}
	})
	if len(r.GPUs) > 0 {
		later := file.RunsOn(fatbin.LaterGPU)
		r.LaterGPUs, r.KernelsThatRunLater = runsBySupport[later.Support], later.Kernels
	}
	return r
}

func newImageReport(image fatbin.Image, names map[string]string) imageReport {
	return imageReport{
		Kind: string(image.Kind), Arch: image.ArchName(), PTXVersion: image.PTXVersion, Opaque: image.Opaque,
		Compression: string(image.Compression), StoredBytes: image.StoredSize, SizeBytes: image.Size,
		Kernels: convert(image.Kernels, func(k fatbin.Kernel) kernelReport {
			if _, known := names[k.Symbol]; !known {
				names[k.Symbol] = fullName(k.Symbol)
			}
			return kernelReport{
				Symbol: k.Symbol, Name: names[k.Symbol], Registers: k.Registers, SharedBytes: k.SharedBytes, StackBytes: k.StackBytes,
				CodeBytes: k.CodeBytes, CodeChecksum: k.CodeChecksum, SpillStoreBytes: k.SpillStoreBytes, SpillLoadBytes: k.SpillLoadBytes,
			}
		}),
	}
}

// convert never returns nil, so that an empty list is written as [].
func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}

// WriteJSON prints the report in the form that can be stored.
func (r *Report) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // Template names are full of angle brackets.
	return encoder.Encode(r)
}

func isJSON(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte("{"))
}

func readReport(name string, data []byte) (*Report, error) {
	// A later version may change any other field, so these two are judged first.
	var head struct {
		Format  any `json:"format"`
		Version any `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("not a valid JSON report: %w; save it again with --json", err)
	}
	if head.Format != reportFormat {
		return nil, fmt.Errorf("this JSON is not a report from inspect --json, whose \"format\" is %q", reportFormat)
	}
	if head.Version != float64(reportVersion) {
		return nil, fmt.Errorf("the report's version is %v, and this release reads up to %d; use a later rules_fatbin",
			head.Version, reportVersion)
	}
	stored := &Report{name: name}
	if err := json.Unmarshal(data, stored); err != nil {
		return nil, fmt.Errorf("not a valid JSON report: %w; save it again with --json", err)
	}
	return stored, nil
}
