package harness

import (
	"path/filepath"
	"testing"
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
