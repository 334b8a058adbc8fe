package inspect

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

// Limits are the attributes of a cuda_inspect_test that judge one file. Each may be empty.
type Limits struct {
	RunsNativelyOn, RunsOn []string
	// OptionalTargets may lack those GPUs.
	OptionalTargets []string
	MaxDeviceCode   string
	ForbidSpills    bool
}

// Check returns a sentence for each limit that the file breaks. An error means that a limit makes no sense.
func (r *Report) Check(limits Limits) (broken []string, err error) {
	if r.parsed == nil {
		return nil, errors.New("target is a stored report. Name the program or library, and give the report as baseline")
	}
	for _, sentence := range r.Unread {
		broken = append(broken, "Not all of the file can be judged: "+sentence+".")
	}
	for _, wanted := range []struct {
		attribute string
		gpus      []string
		least     fatbin.Support
	}{{"runs_natively_on", limits.RunsNativelyOn, fatbin.Native}, {"runs_on", limits.RunsOn, fatbin.ByJIT}} {
		for _, name := range wanted.gpus {
			gpu, err := parseCapability(name)
			if err != nil {
				return nil, fmt.Errorf("%s has %w", wanted.attribute, err)
			}
			if reason := r.whyNot(gpu, wanted.least, limits.OptionalTargets); reason != "" {
				broken = append(broken, fmt.Sprintf("%s has %s, and %s", wanted.attribute, name, reason))
			}
		}
	}
	if limits.MaxDeviceCode != "" {
		most, err := parseSize(limits.MaxDeviceCode)
		if err != nil {
			return nil, err
		}
		if bytes, _ := r.DeviceCode(); bytes > most {
			broken = append(broken, fmt.Sprintf("max_device_code is %s, and the file has %s (%d bytes).", limits.MaxDeviceCode, text.ByteSize(bytes), bytes))
		}
	}
	if limits.ForbidSpills {
		broken = append(broken, r.spilling()...)
	}
	return broken, nil
}

var capabilityForm = regexp.MustCompile(`^([1-9][0-9]?)\.([0-9])$`)

func parseCapability(name string) (fatbin.Capability, error) {
	match := capabilityForm.FindStringSubmatch(name)
	if match == nil {
		return 0, fmt.Errorf(`%q, which is not a compute capability. Write "9.0" for sm_90, or "12.0" for sm_120`, name)
	}
	number, err := strconv.Atoi(match[1] + match[2])
	return fatbin.Capability(number), err
}

var (
	sizeForm = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?(|B|[kKMG]B|[KMG]iB)$`)
	units    = map[string]float64{"": 1, "B": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
)

func parseSize(size string) (uint64, error) {
	match := sizeForm.FindStringSubmatch(size)
	if match == nil {
		return 0, fmt.Errorf(`max_device_code is %q. Write a number of bytes, or a size such as "40 MB" or "1.5 GiB"`, size)
	}
	number, err := strconv.ParseFloat(match[1], 64)
	return uint64(min(number*units[match[2]], 1<<62)), err
}

// whyNot returns the end of a sentence if the file has less than that support for a GPU.
func (r *Report) whyNot(gpu fatbin.Capability, least fatbin.Support, optional []string) string {
	if len(r.GPUs) == 0 {
		return "the file has no kernels or device variables."
	}
	required := *r.parsed
	required.Fatbins = slices.DeleteFunc(slices.Clone(required.Fatbins), func(f fatbin.Fatbin) bool {
		return f.Source != "" && slices.Contains(optional, f.Target)
	})
	verdict := required.RunsOn(gpu)
	switch {
	case r.parsed.RunsOn(gpu).Kernels == 0 && r.KernelCount > 0 || verdict.Support == fatbin.NoSupport && len(verdict.Lacking) == 0:
		return fmt.Sprintf("the file has no code for it. Add sm_%d to the archs.", int(gpu))
	case verdict.Support >= least:
		return ""
	case verdict.Support != fatbin.NoSupport:
		return fmt.Sprintf("some of the file runs there only %s. Add sm_%d to the archs.", runsTitles[runsBySupport[verdict.Support]], int(gpu))
	}
	names := convert(verdict.Lacking, func(index int) string {
		f := required.Fatbins[index]
		return fatbinReport{Target: f.Target, Source: f.Source, Member: f.Member}.name()
	})
	return fmt.Sprintf("there is no code for it in %s. Add sm_%d to the archs, or list a target that is meant for other GPUs in optional_targets.",
		strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "), int(gpu))
}

func (r *Report) spilling() (broken []string) {
	kernels := r.machineCode()
	if len(kernels) == 0 {
		return []string{"forbid_spills is set, and the file has no kernel as machine code to judge. Build it for an sm_ arch."}
	}
	column := slices.Index(measureNames(), "spills")
	for _, id := range slices.SortedFunc(maps.Keys(kernels), compareKernels) {
		if spills := kernels[id].ranges[column]; !spills.known {
			broken = append(broken, fmt.Sprintf("forbid_spills is set, and the spills of %s for %s cannot be read.", id.name, id.arch))
		} else if spills.high > 0 {
			broken = append(broken, fmt.Sprintf("forbid_spills is set, and %s spills %d bytes for %s.", id.name, spills.high, id.arch))
		}
	}
	return broken
}
