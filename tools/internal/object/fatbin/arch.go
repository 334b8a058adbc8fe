package fatbin

import (
	"fmt"
	"regexp"
	"strconv"
)

// A Capability is a compute capability as architecture names write it: 86 for 8.6.
type Capability int

func (c Capability) major() int { return int(c) / 10 }

func (c Capability) String() string { return fmt.Sprintf("%d.%d", c/10, c%10) }

// An Arch is what an image was compiled for.
type Arch struct {
	Capability Capability
	// Suffix is "a" for code tied to one capability, "f" for code tied to a family, or empty.
	Suffix string
}

// ArchName returns the architecture as nvcc names it for this kind of image: sm_90a, compute_90 or lto_90.
func (i Image) ArchName() string {
	prefix := "sm"
	switch i.Kind {
	case PTX:
		prefix = "compute"
	case LTOIR:
		prefix = "lto"
	}
	return fmt.Sprintf("%s_%d%s", prefix, int(i.Arch.Capability), i.Arch.Suffix)
}

var archName = regexp.MustCompile(`^(?:sm|compute|lto)_([0-9]{2,3})([af]?)$`)

// ParseArch is the inverse of ArchName.
func ParseArch(name string) (arch Arch, ok bool) {
	match := archName.FindStringSubmatch(name)
	if match == nil {
		return Arch{}, false
	}
	number, err := strconv.Atoi(match[1])
	return Arch{Capability(number), match[2]}, err == nil
}

func checkCapability(number uint32) (Capability, error) {
	if number < 10 || number > 999 {
		return 0, damaged("%d is not an architecture", number)
	}
	return Capability(number), nil
}
