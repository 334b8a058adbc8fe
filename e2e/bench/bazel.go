package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// workspace is a module that depends on the checkout, with an output base of its own.
type workspace struct {
	dev, dir, outputBase string
	jobs                 int
}

const moduleFile = `bazel_dep(name = "rules_cc", version = "0.1.5")
bazel_dep(name = "rules_fatbin")
local_path_override(module_name = "rules_fatbin", path = %q)
`

func (b *bench) newWorkspace() (*workspace, error) {
	w := &workspace{filepath.Join(b.checkout, "tools/dev"), filepath.Join(b.dir, "workspace"), filepath.Join(b.dir, "output"), b.jobs}
	return w, writeFiles(w.dir, map[string]string{
		"MODULE.bazel": fmt.Sprintf(moduleFile, b.checkout),
		".bazelrc":     "common --incompatible_strict_action_env\n",
		// Building this builds the builder, and warms the server.
		"warm/BUILD.bazel": loadRules + `cuda_library(name = "warm", srcs = ["warm.cu"])`,
		"warm/warm.cu":     "__global__ void Warm() {}\n",
	})
}

func (w *workspace) command(args ...string) *exec.Cmd {
	return command(w.dir, append([]string{w.dev, "bazel", "--output_base=" + w.outputBase}, args...)...)
}

func (w *workspace) remove() error {
	_, err := timed(w.command("clean", "--expunge"))
	return err
}

// actionsCPU returns the CPU seconds of all the processes that the server has run so far.
func (w *workspace) actionsCPU() (float64, error) {
	pid, err := os.ReadFile(filepath.Join(w.outputBase, "server/server.pid.txt"))
	if err != nil {
		return 0, err
	}
	stat, err := os.ReadFile(filepath.Join("/proc", string(pid), "stat"))
	if err != nil {
		return 0, err
	}
	// cutime and cstime of proc_pid_stat(5), in hundredths of a second.
	var user, system float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[15:], " "), &user, &system)
	return (user + system) / 100, err
}

// A profile is what Bazel's trace says of one build. Times are in seconds.
type profile struct {
	wall, chain, cpu float64
	actions          []timedAction
}

// A timedAction's time includes its sandbox and the hashing of its outputs. inside is its command alone.
type timedAction struct {
	name, mnemonic, target string
	total, inside          float64
}

func (p profile) sum(keep func(timedAction) bool) (total, inside float64) {
	for _, action := range p.actions {
		if keep == nil || keep(action) {
			total, inside = total+action.total, inside+action.inside
		}
	}
	return total, inside
}

func (p profile) total() float64 {
	total, _ := p.sum(nil)
	return total
}

func (p profile) byMnemonic() string {
	seconds := map[string]float64{}
	for _, action := range p.actions {
		seconds[action.mnemonic] += action.total
	}
	var parts []string
	for _, mnemonic := range slices.Sorted(maps.Keys(seconds)) {
		if seconds[mnemonic] >= 1 {
			parts = append(parts, fmt.Sprintf("%s %.0f s", mnemonic, seconds[mnemonic]))
		}
	}
	return strings.Join(parts, ", ")
}

func (p profile) count(mnemonics ...string) int {
	return len(slices.DeleteFunc(slices.Clone(p.actions), func(a timedAction) bool { return !slices.Contains(mnemonics, a.mnemonic) }))
}

// build runs with no cache but the output base, and with no more actions than cores, so that none waits.
func (w *workspace) build(args ...string) (profile, error) {
	trace := filepath.Join(filepath.Dir(w.dir), "profile.json")
	before, _ := w.actionsCPU() // There is no server before the first build.
	wall, err := timed(w.command(append([]string{
		"build", "--disk_cache=", fmt.Sprintf("--jobs=%d", w.jobs), "--profile=" + trace, "--noslim_profile", "--experimental_profile_include_target_label",
	}, args...)...))
	if err != nil {
		return profile{}, err
	}
	after, cpuErr := w.actionsCPU()
	p, err := readProfile(trace)
	p.wall, p.cpu = wall, after-before
	return p, errors.Join(err, cpuErr)
}

type traceEvent struct {
	Name, Cat string
	Tid       int
	TS, Dur   float64
	Args      struct{ Mnemonic, Target string }
}

func readProfile(path string) (profile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return profile{}, err
	}
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal(text, &trace); err != nil {
		return profile{}, fmt.Errorf("%s: %w", path, err)
	}
	seconds := func(event traceEvent) float64 { return event.Dur * time.Microsecond.Seconds() }
	commands := slices.DeleteFunc(slices.Clone(trace.TraceEvents), func(event traceEvent) bool { return event.Name != "subprocess.run" })
	var p profile
	for _, event := range trace.TraceEvents {
		switch {
		case event.Cat == "critical path component":
			p.chain += seconds(event)
		case event.Cat == "action processing" && !strings.HasPrefix(event.Name, "BazelWorkspaceStatusAction"):
			action := timedAction{name: event.Name, mnemonic: event.Args.Mnemonic, target: event.Args.Target, total: seconds(event)}
			for _, run := range commands {
				if run.Tid == event.Tid && run.TS >= event.TS && run.TS < event.TS+event.Dur {
					action.inside += seconds(run)
				}
			}
			p.actions = append(p.actions, action)
		}
	}
	return p, nil
}
