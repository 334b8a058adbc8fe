package devicelink

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// For a virtual arch the driver links the PTX when the program starts. nvlink resolves nothing for such an arch,
// so it accepts undefined symbols, and it fails outright for three digits. The build must still find what the
// driver would refuse, and learn which prebuilt modules take part. So it tries a real link and discards the result.

// fromTheDriver has the functions that the driver itself defines.
var fromTheDriver = []string{"vprintf", "malloc", "free", "__assertfail"}

// IsSelfContained reports whether PTX files define all that they need, and nothing twice. Then a link cannot fail.
func IsSelfContained(paths []string) (bool, error) {
	all := symbols.Table{}
	for _, path := range paths {
		table, err := symbols.Read(path)
		if err != nil {
			return false, err
		}
		for name, state := range table {
			if state == symbols.Strong && all[name] == symbols.Strong {
				return false, nil
			}
			// Another file cannot use a local definition.
			if state != symbols.Local {
				all[name] = max(all[name], state)
			}
		}
	}
	for name, state := range all {
		if state == symbols.Needed && !slices.Contains(fromTheDriver, name) {
			return false, nil
		}
	}
	return true, nil
}

// runForPTX also wants PTX of prebuilt code if the program has no machine code at all.
func (l *Link) runForPTX() (*facts.LinkResult, error) {
	var own []string
	for _, input := range l.Inputs {
		if input.Prebuilt == nil {
			own = append(own, input.Path)
		}
	}
	if len(own) == len(l.Inputs) && len(l.Options) == 0 {
		if contained, err := IsSelfContained(own); contained || err != nil {
			return &facts.LinkResult{}, err
		}
	}
	trial := *l
	trial.Arch, trial.Inputs, trial.Libnvvm = arch.Real(l.Arch), slices.Clone(l.Inputs), ""
	for i, input := range trial.Inputs {
		if input.Prebuilt != nil {
			continue
		}
		// With the fewest registers, no function needs more than the launch bounds of a kernel that calls it allow.
		trial.Inputs[i].Path = l.Action.Scratch(fmt.Sprintf("trial%d.cubin", i))
		messages, err := l.Action.Capture(action.Command{Tool: l.Ptxas, Args: []string{
			"--compile-only", "--opt-level=0", "--maxrregcount=24", "--gpu-name=" + trial.Arch, input.Path, "-o", trial.Inputs[i].Path,
		}})
		if errors.Is(err, action.ErrReported) {
			return &facts.LinkResult{Errors: []string{strings.TrimSpace(messages)}}, nil
		} else if err != nil {
			return nil, err
		}
	}
	result, _, err := trial.run(l.Action.Scratch("trial.cubin"))
	if err != nil || len(result.GetErrors()) > 0 {
		return result, err
	}
	if l.OnlyPTX {
		result.Errors = trial.lackingPTX(l.Arch)
	}
	return result, nil
}

// lackingPTX names the prebuilt inputs, which are staged already, that have only machine code.
func (l *Link) lackingPTX(virtual string) []string {
	asked := *l
	asked.Arch = virtual
	var files, problems []string
	for i, input := range l.Inputs {
		if len(input.Prebuilt.GetImages()) > 0 {
			problems = append(problems, lacksArch(input, virtual))
		} else if input.Prebuilt != nil {
			files = append(files, l.Action.Scratch(l.alias(i)))
		}
	}
	if len(files) == 0 {
		return slices.Compact(problems)
	}
	messages, _ := l.Action.Capture(asked.nvlink(files, ""))
	return append(slices.Compact(problems), asked.missingArch(l.nameInputs(messages))...)
}
