package toolkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var remoteLabels = []string{"//hermetic:whole", "//hermetic:rdc", "//hermetic:lto"}

// A remoteServer is the directory of a BuildBox, whose worker has g++ but no CUDA and no clang.
type remoteServer string

func (s remoteServer) run(t *testing.T, verb string) {
	t.Helper()
	harness.Exec(t, harness.Checkout(), filepath.Join(harness.Checkout(), "tools/dev"), "remote", verb, string(s))
}

func (h *hermetic) testRemote(t *testing.T) {
	// A test's own directory is too long a path for a socket.
	dir, err := os.MkdirTemp("", "remote")
	if err != nil {
		t.Fatal(err)
	}
	server := remoteServer(dir)
	t.Cleanup(func() {
		server.run(t, "stop")
		_ = os.RemoveAll(dir)
	})
	server.run(t, "start")
	flags := []string{
		declaredClang, "--remote_executor=unix://" + dir + "/socket", "--disk_cache=", "--spawn_strategy=remote", "--noremote_local_fallback",
		"--remote_download_minimal", "--remote_download_regex=.*/hermetic/(whole|rdc|lto)$", "--remote_retries=0",
		"--platform_suffix=" + filepath.Base(dir),  // So that nothing from an earlier build is up to date.
		harness.Flag("archs", "sm_75;sm_80;sm_90"), // Enough for two to share their preprocessing.
	}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			first, second := h.bazel(h.first, pair, flags...), h.bazel(h.second, pair, flags...)
			build, spawns := first.BuildLogged(t, remoteLabels...)
			harness.ExpectEqual(t, "runners", runners(spawns.Ran()), []string{"remote"})
			want := digests(t, h.first, build, remoteLabels)
			for _, label := range remoteLabels {
				if err := build.Record(t, label).Check("sm_80"); err != nil {
					t.Errorf("%s: %v", label, err)
				}
			}

			build, spawns = second.BuildLogged(t, remoteLabels...)
			harness.ExpectEqual(t, "runners in the second checkout", runners(spawns), []string{"remote cache hit"})
			harness.ExpectEqual(t, "digests in the second checkout", digests(t, h.second, build, remoteLabels), want)
			if pair.Compiler != "nvcc" {
				return
			}

			expectOnlyTheTestOnGPU(t, first)
			second.Run(t, "clean")
			killed := server.killWhenBusy(t)
			result := second.Try(t, "build", "//hermetic:rdc", "--noremote_accept_cached")
			if !killed() || result.ExitCode == 0 {
				t.Fatalf("the build outlived its server:\n%s", result.Output)
			}
			server.run(t, "start")
			build, spawns = second.BuildLogged(t, "//hermetic:rdc", "--noremote_accept_cached")
			harness.ExpectEqual(t, "runners after the restart", runners(spawns), []string{"remote"})
			harness.ExpectEqual(t, "digest after the restart", digests(t, h.second, build, remoteLabels[1:2])["//hermetic:rdc"], want["//hermetic:rdc"])
		})
	}
}

func runners(spawns harness.Spawns) []string {
	var names []string
	for _, spawn := range spawns {
		names = append(names, spawn.Runner)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// killWhenBusy kills the server once its worker is generating code. The function that it gives says whether that happened.
func (s remoteServer) killWhenBusy(t *testing.T) func() bool {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(harness.Exec(t, string(s), "cat", "pid")))
	if err != nil {
		t.Fatal(err)
	}
	stop, killed := make(chan struct{}), make(chan bool, 1)
	go func() {
		for !hasDescendant(pid, "cicc") {
			select {
			case <-stop:
				killed <- false
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
		killed <- syscall.Kill(pid, syscall.SIGKILL) == nil
	}()
	return func() bool {
		close(stop)
		return <-killed
	}
}

func hasDescendant(ancestor int, name string) bool {
	parents := map[int]int{}
	var named []int
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		// "PID (NAME) STATE PARENT ...". A process may be gone by now.
		text, _ := os.ReadFile(file)
		if fields := strings.Fields(string(text)); len(fields) > 3 {
			pid, _ := strconv.Atoi(fields[0])
			parents[pid], _ = strconv.Atoi(fields[3])
			if fields[1] == "("+name+")" {
				named = append(named, pid)
			}
		}
	}
	return slices.ContainsFunc(named, func(pid int) bool {
		for pid != 0 && pid != ancestor {
			pid = parents[pid]
		}
		return pid == ancestor
	})
}

// expectOnlyTheTestOnGPU runs the test on the worker, from its runfiles alone, and reads where each action asked to run.
func expectOnlyTheTestOnGPU(t *testing.T, bazel harness.Bazel) {
	t.Helper()
	harness.ExpectText(t, bazel.Run(t, "test", "//hermetic:whole", "--test_output=all").Output, "runtime 13000")
	var graph struct {
		Actions []struct {
			Mnemonic      string
			ExecutionInfo []struct{ Key, Value string }
		}
	}
	if err := json.Unmarshal([]byte(bazel.Run(t, "aquery", "--output=jsonproto", "deps(//hermetic:whole, 1)").Stdout), &graph); err != nil {
		t.Fatal(err)
	}
	var all, onGPU []string
	for _, action := range graph.Actions {
		all = append(all, action.Mnemonic)
		if slices.Contains(action.ExecutionInfo, struct{ Key, Value string }{"pool", "gpu"}) {
			onGPU = append(onGPU, action.Mnemonic)
		}
	}
	harness.ExpectText(t, strings.Join(all, " "), "CudaCodegen", "CppLink")
	harness.ExpectEqual(t, "actions for GPU workers", onGPU, []string{"TestRunner"})
}
