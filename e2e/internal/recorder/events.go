package recorder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
)

// An event is one line of the stand-in's log.
type event struct {
	Event     string
	Module    int
	Version   int
	Prelinked int
	Symbol    Symbol
	Launch    Launch
	Use       Use
}

func (r *Recording) load(dir, toolkit string) error {
	log, err := os.ReadFile(filepath.Join(dir, "events.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The program never called the runtime.
	} else if err != nil {
		return err
	}
	for line := range bytes.Lines(log) {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return fmt.Errorf("%q: %w", line, err)
		}
		r.apply(e)
	}
	for _, m := range r.Modules {
		if m.Images, err = readFatbin(dir, toolkit, m.ID, 0); err != nil {
			return err
		}
		for i := range m.Prelinked {
			if m.Prelinked[i], err = readFatbin(dir, toolkit, m.ID, i+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Recording) apply(e event) {
	switch e.Event {
	case "module":
		r.Modules = append(r.Modules, &Module{ID: e.Module, Version: e.Version, Prelinked: make([][]cuobjdump.Image, e.Prelinked)})
	case "launch":
		r.Launches = append(r.Launches, e.Launch)
	case "use":
		r.Uses = append(r.Uses, e.Use)
	default:
		r.applyToModule(e)
	}
}

func (r *Recording) applyToModule(e event) {
	if e.Module < 1 || e.Module > len(r.Modules) || slices.Contains(r.Unregistered, e.Module) {
		r.Misuses = append(r.Misuses, fmt.Sprintf("%s call for module %d, which is not loaded", e.Event, e.Module))
		return
	}
	switch m := r.Modules[e.Module-1]; {
	case e.Event == "unregister":
		r.Unregistered = append(r.Unregistered, m.ID)
	case m.Ended:
		r.Misuses = append(r.Misuses, fmt.Sprintf("%s call for module %d after __cudaRegisterFatBinaryEnd", e.Event, m.ID))
	case e.Event == "end":
		m.Ended = true
	default:
		m.Symbols = append(m.Symbols, e.Symbol)
	}
}

func readFatbin(dir, toolkit string, module, index int) ([]cuobjdump.Image, error) {
	path := filepath.Join(dir, fmt.Sprintf("%d.%d.fatbin", module, index))
	info, err := os.Stat(path)
	// cuobjdump refuses a fatbin that is only a header.
	const headerSize = 16
	if err != nil || info.Size() == headerSize {
		return nil, err
	}
	return cuobjdump.Images(toolkit, path)
}
