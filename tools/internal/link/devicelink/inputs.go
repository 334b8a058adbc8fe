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
	if l.Inputs[index].Prebuilt != nil || extension == nvccIR {
		extension = ".o"
	}
	return fmt.Sprintf("%s%d%s", ownPrefix, index, extension)
}

// stage puts an input under its alias, in the form that nvlink handles well.
func (l *Link) stage(index int) error {
	input, alias := l.Inputs[index], l.alias(index)
	switch {
	case input.Prebuilt.GetMember() != "":
		return l.stageMember(input, alias)
	case filepath.Ext(input.Path) == nvccIR:
		return l.stageIR(input, alias)
	}
	return l.Action.Alias(input.Path, alias)
}

// stageMember copies an object out of its archive, within which nvlink would not say that it lacks the arch.
func (l *Link) stageMember(input Input, alias string) error {
	archive, err := os.Open(input.Path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return action.WriteFile(l.Action.Scratch(alias), func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(archive, input.Prebuilt.GetOffset(), input.Prebuilt.GetSize()))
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
