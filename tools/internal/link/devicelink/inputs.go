package devicelink

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
)

// Input is one file of device code.
type Input struct {
	Label, Path string
	// Prebuilt, if set, is the host object within that file. Otherwise the file is our own cubin, PTX or IR.
	Prebuilt *facts.Prebuilt_Module
}

// name is the input as the user knows it.
func (i Input) name() string {
	if member := i.Prebuilt.GetMember(); member != "" {
		return i.Path + "(" + member + ")"
	}
	return i.Path
}

// ownPrefix starts the names under which nvlink sees our inputs. It makes module ids from those names,
// and no host object has such an id.
const ownPrefix = "rules_fatbin_input_"

const nvccIR = ".ltoir"

// alias is the name of an input in the scratch directory.
func (l *Link) alias(index int) string {
	extension := filepath.Ext(l.Inputs[index].Path)
	if image := l.image(index); image != nil {
		extension = map[bool]string{false: ".cubin", true: ".bc"}[image.GetIsBitcode()]
	} else if l.Inputs[index].Prebuilt != nil || extension == nvccIR {
		extension = ".o"
	}
	return fmt.Sprintf("%s%d%s", ownPrefix, index, extension)
}

// image returns the newest image that suits the link, for an object of clang's new offload driver, or nil.
func (l *Link) image(index int) (best *facts.Prebuilt_Image) {
	for _, image := range l.Inputs[index].Prebuilt.GetImages() {
		if arch.Suits(image.GetArch(), l.Arch) && (best == nil || arch.Suits(best.GetArch(), image.GetArch())) {
			best = image
		}
	}
	return best
}

// stage puts an input under its alias, in the form that nvlink handles well.
func (l *Link) stage(index int) error {
	input, alias := l.Inputs[index], l.alias(index)
	switch image := l.image(index); {
	case image != nil:
		return l.stagePart(input, image.GetOffset(), image.GetSize(), alias)
	case input.Prebuilt.GetMember() != "":
		// Within an archive, nvlink would not say that an object lacks the arch.
		return l.stagePart(input, input.Prebuilt.GetOffset(), input.Prebuilt.GetSize(), alias)
	case filepath.Ext(input.Path) == nvccIR:
		return l.stageIR(input, alias)
	}
	return l.Action.Alias(input.Path, alias)
}

func (l *Link) stagePart(input Input, offset, size int64, alias string) error {
	archive, err := os.Open(input.Path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return action.WriteFile(l.Action.Scratch(alias), func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(archive, offset, size))
		return err
	})
}

// stageIR wraps IR in a host object. Given bare IR and any cubin, nvlink silently drops the IR's kernels.
// The fatbin leaves out cicc's flags: the IR holds their effect, and nvlink refuses inputs whose flags differ.
func (l *Link) stageIR(input Input, alias string) error {
	ir, fatbin := alias+nvccIR, alias+".fatbin"
	if err := l.Action.Alias(input.Path, ir); err != nil {
		return err
	}
	version := arch.Version(strings.TrimSuffix(filepath.Base(input.Path), nvccIR))
	err := l.Action.Run(action.Command{Tool: l.Fatbinary, InScratch: true, Args: []string{
		"-64", "--device-c", "--create=" + fatbin, "--image3=kind=nvvm,sm=" + version + ",file=" + ir,
	}})
	if err != nil {
		return err
	}
	return glue.WriteImageObject(l.Action.Scratch(alias), l.Machine, unit.Unit{Source: alias}, l.Action.Scratch(fatbin), true)
}

// nameInputs replaces the scratch names in nvlink's messages.
func (l *Link) nameInputs(messages string) string {
	var pairs []string
	for i, input := range l.Inputs {
		pairs = append(pairs, l.Action.Scratch(l.alias(i)), input.name())
	}
	return strings.NewReplacer(pairs...).Replace(messages)
}
