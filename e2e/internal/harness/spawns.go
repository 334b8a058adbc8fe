package harness

import (
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// A Spawn is an action that Bazel ran, or took from a disk or remote cache. An action whose outputs were
// already up to date in the output base is not one.
type Spawn struct {
	Mnemonic string
	Label    string   `json:"targetLabel"`
	Args     []string `json:"commandArgs"`
	Outputs  []string `json:"listedOutputs"`
	Runner   string   // Such as "linux-sandbox", "remote" or "disk cache hit".
	CacheHit bool
	ExitCode int
	Metrics  struct {
		StartTime         time.Time
		ExecutionWallTime string
	}
}

// Spawns is the execution log of one build.
type Spawns []Spawn

// BuildLogged is Build, and also gives the execution log. The disk cache of tools/dev outlives the tests, so to
// see an action run, pass "--disk_cache=" or build a source that has never been built.
func (b Bazel) BuildLogged(t testing.TB, args ...string) (*Build, Spawns) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "execution.json")
	build := b.Build(t, append([]string{"--execution_log_json_file=" + log}, args...)...)
	return build, readJSONStream[Spawn](t, log)
}

// BuildFailsLogged is BuildFails, and also gives the execution log.
func (b Bazel) BuildFailsLogged(t testing.TB, args ...string) (string, Spawns) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "execution.json")
	output := b.BuildFails(t, append([]string{"--execution_log_json_file=" + log}, args...)...)
	return output, readJSONStream[Spawn](t, log)
}

// Ran leaves out the cache hits.
func (s Spawns) Ran() Spawns {
	var ran Spawns
	for _, spawn := range s {
		if !spawn.CacheHit {
			ran = append(ran, spawn)
		}
	}
	return ran
}

// Count gives the number of spawns of each mnemonic.
func (s Spawns) Count() map[string]int {
	counts := map[string]int{}
	for _, spawn := range s {
		counts[spawn.Mnemonic]++
	}
	return counts
}

// Overlap reports whether two of the spawns ran at the same time.
func (s Spawns) Overlap(t testing.TB) bool {
	t.Helper()
	var end time.Time
	for _, spawn := range slices.SortedFunc(slices.Values(s), func(a, b Spawn) int { return a.Metrics.StartTime.Compare(b.Metrics.StartTime) }) {
		duration, err := time.ParseDuration(spawn.Metrics.ExecutionWallTime)
		if err != nil {
			t.Fatal(err)
		}
		if spawn.Metrics.StartTime.Before(end) {
			return true
		}
		end = spawn.Metrics.StartTime.Add(duration)
	}
	return false
}
