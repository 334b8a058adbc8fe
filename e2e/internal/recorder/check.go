package recorder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
)

// Check is the names check. It returns an error unless:
//   - every registered kernel and variable is defined in every cubin and PTX of its module;
//   - every module that registers anything has each wanted image, such as "sm_80" or "compute_90";
//   - every launch, and every other use of a symbol, names one that was registered;
//   - modules were loaded and unloaded in a valid order;
//   - at least one name was looked up in an image.
//
// A device link holds no PTX of its own. There, wanted PTX must be in the relocatable fatbin that defines the name.
func (r *Recording) Check(want ...string) error {
	c := checker{problems: slices.Clone(r.Misuses)}
	for _, m := range r.Modules {
		c.module(m, want)
	}
	for i, launch := range r.Launches {
		if launch.Module == 0 {
			c.reportf("launch %d is of a kernel that is not registered", i+1)
		}
	}
	for _, use := range r.Uses {
		if use.Module == 0 {
			c.reportf("%s was given a symbol that is not registered", use.Call)
		}
	}
	if c.lookups == 0 {
		c.reportf("no name was checked: the program has no device code, or does not use the shared runtime")
	}
	return c.err()
}

type checker struct {
	problems []string
	lookups  int
}

func (c *checker) reportf(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

func (c *checker) err() error {
	const limit = 12 // One wrong flag can break every name.
	if len(c.problems) == 0 {
		return nil
	}
	text := strings.Join(c.problems[:min(limit, len(c.problems))], "\n")
	if len(c.problems) > limit {
		text += fmt.Sprintf("\nand %d more", len(c.problems)-limit)
	}
	return errors.New(text)
}

func (c *checker) module(m *Module, want []string) {
	if !m.Ended {
		c.reportf("module %d: __cudaRegisterFatBinaryEnd was not called", m.ID)
	}
	if len(m.Symbols) == 0 {
		return
	}
	var wantPrelinked []string
	for _, name := range want {
		switch {
		case slices.Contains(m.ImageNames(), name):
		case m.Version == 2 && strings.HasPrefix(name, string(cuobjdump.PTX)):
			wantPrelinked = append(wantPrelinked, name)
		default:
			c.reportf("module %d has no %s image, only %v", m.ID, name, m.ImageNames())
		}
	}
	for _, symbol := range m.Symbols {
		found := c.lookUp(m, symbol, m.Images) + c.lookUpPrelinked(m, symbol, wantPrelinked)
		if found == 0 {
			c.reportf("module %d: %s %s has no image at all", m.ID, symbol.Kind, symbol.Name)
		}
	}
}

// lookUp reports each image that lacks the symbol, and returns how many it searched.
func (c *checker) lookUp(m *Module, symbol Symbol, images []cuobjdump.Image) (searched int) {
	for _, image := range images {
		if image.Kind == cuobjdump.LTO {
			continue
		}
		searched++
		if !image.Defined[symbol.Name] {
			c.reportf("module %d: %s %s is not defined in %s", m.ID, symbol.Kind, symbol.Name, image)
		}
	}
	c.lookups += searched
	return searched
}

// lookUpPrelinked checks the relocatable fatbins that define the symbol for any arch.
func (c *checker) lookUpPrelinked(m *Module, symbol Symbol, want []string) (searched int) {
	var have []string
	for _, images := range m.Prelinked {
		if !definedInAny(images, symbol.Name) {
			continue
		}
		if isDeviceRuntime(images) {
			return 1 // NVIDIA chose its archs.
		}
		searched += c.lookUp(m, symbol, images)
		have = append(have, cuobjdump.Names(images)...)
	}
	for _, name := range want {
		if !slices.Contains(have, name) {
			c.reportf("module %d: %s %s is in no relocatable %s image", m.ID, symbol.Kind, symbol.Name, name)
		}
	}
	return searched
}

func definedInAny(images []cuobjdump.Image, name string) bool {
	return slices.ContainsFunc(images, func(image cuobjdump.Image) bool { return image.Defined[name] })
}

// isDeviceRuntime recognises cudadevrt by the function behind a launch from the device.
func isDeviceRuntime(images []cuobjdump.Image) bool {
	return definedInAny(images, "__cudaCDP2LaunchDeviceV2")
}
