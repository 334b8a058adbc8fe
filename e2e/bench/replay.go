package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	replays       = 7
	replayedBuild = loadRules + `cuda_binary(name = "a", srcs = ["a.cu", "unused.h"], rdc = True, linkshared = True)`
)

// A spawn is an entry of Bazel's execution log.
type spawn struct {
	Mnemonic                   string
	CommandArgs, ListedOutputs []string
	EnvironmentVariables       []struct{ Name, Value string }
}

// builderTime runs the actions of a small source, and of the one with most text, again outside Bazel.
func (b *bench) builderTime() error {
	mnemonics := []string{"Plan", "Preprocess", "Codegen", "Assemble", "Bundle", "Translate", "Host", "Verify", "DeviceLink", "Glue"}
	table := [][]string{append([]string{"The builder adds, ms"}, mnemonics...)}
	for _, compiler := range b.compilers {
		for _, l := range []library{smallLibrary(0), sortLibrary} {
			added, err := b.bazel.addedByBuilder(compiler, l)
			if err != nil {
				return err
			}
			row := []string{compiler + ", " + l.name + ".cu"}
			for _, mnemonic := range mnemonics {
				cell := ""
				if took, ran := added["Cuda"+mnemonic]; ran {
					cell = fmt.Sprintf("%.0f", took.Seconds()*1000)
				}
				row = append(row, cell)
			}
			table = append(table, row)
		}
	}
	printTable(table)
	return nil
}

// addedByBuilder returns the median for each kind of action.
func (w *workspace) addedByBuilder(compiler string, l library) (map[string]time.Duration, error) {
	spawns, err := w.largestSpawns(compiler, l)
	if err != nil {
		return nil, err
	}
	root, err := w.command("info", "execution_root").Output()
	if err != nil {
		return nil, err
	}
	medians := map[string]time.Duration{}
	for mnemonic, s := range spawns {
		added := make([]time.Duration, replays)
		for i := range added {
			if added[i], err = s.replay(strings.TrimSpace(string(root))); err != nil {
				return nil, err
			}
		}
		slices.Sort(added)
		medians[mnemonic] = added[replays/2]
	}
	return medians, nil
}

// largestSpawns builds and device-links a source, and returns the action of each kind that has most outputs.
func (w *workspace) largestSpawns(compiler string, l library) (map[string]spawn, error) {
	name, log := "replay_"+compiler+"_"+l.name, filepath.Join(filepath.Dir(w.dir), "execution.json")
	err := writeFiles(filepath.Join(w.dir, name), map[string]string{"BUILD.bazel": replayedBuild, "a.cu": l.source, "unused.h": ""})
	if err != nil {
		return nil, err
	}
	if _, err := w.build("-c", "opt", compilerFlag(compiler), archsFlag(archs), "--execution_log_json_file="+log, "//"+name+":a"); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(log)
	if err != nil {
		return nil, err
	}
	largest := map[string]spawn{}
	for entries := json.NewDecoder(bytes.NewReader(text)); entries.More(); {
		var s spawn
		if err := entries.Decode(&s); err != nil {
			return nil, fmt.Errorf("%s: %w", log, err)
		}
		ours := strings.HasPrefix(s.Mnemonic, "Cuda") && strings.Contains(s.ListedOutputs[0], name)
		if ours && len(s.ListedOutputs) > len(largest[s.Mnemonic].ListedOutputs) {
			largest[s.Mnemonic] = s
		}
	}
	return largest, nil
}

// replay returns the time for which the builder ran and none of its tools did.
func (s spawn) replay(root string) (time.Duration, error) {
	// As Bazel does. Replacing a file costs more than creating it.
	for _, output := range s.ListedOutputs {
		if err := os.Remove(filepath.Join(root, output)); err != nil {
			return 0, err
		}
	}
	cmd := command(root, append(s.CommandArgs, "--verbose")...)
	cmd.Env = []string{}
	for _, variable := range s.EnvironmentVariables {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	start := time.Now()
	messages, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, messages)
	}
	// Only --verbose makes the builder leave this behind, so its removal counts.
	for _, arg := range s.CommandArgs {
		if output, isMain := strings.CutPrefix(arg, "--output="); isMain {
			err = os.RemoveAll(filepath.Join(root, output+".scratch"))
		}
	}
	added := time.Since(start)
	for line := range strings.Lines(string(messages)) {
		if took, isTime := strings.CutPrefix(strings.TrimSpace(line), "# took "); isTime {
			tool, err := time.ParseDuration(took)
			if err != nil {
				return 0, err
			}
			added -= tool
		}
	}
	return added, err
}
