package gpus

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const withGPUs = "@rules_fatbin//tools/with_gpus"

// bazel runs many tests at once on the machine, each in a sandbox with a /tmp and a network of its own.
func (m machine) bazel(t *testing.T, pair harness.Pair) harness.Bazel {
	t.Helper()
	flags := []string{
		harness.Flag("archs", "sm_80"), "--jobs=12", "--local_test_jobs=12", "--nocache_test_results", "--strategy=TestRunner=linux-sandbox",
		"--nosandbox_default_allow_network", "--sandbox_add_mount_pair=" + m.dir, "--sandbox_writable_path=" + m.dir,
	}
	for _, variable := range m.env {
		name, _, _ := strings.Cut(variable, "=")
		flags = append(flags, "--test_env="+name)
	}
	bazel := harness.Shared(t).Bazel(pair, flags...)
	bazel.Env = slices.Concat(m.env, []string{"CUDA_VISIBLE_DEVICES=0,1,2,3"})
	return bazel
}

func TestConcurrentTests(t *testing.T) {
	m := newMachine(t, 5)
	bazel := m.bazel(t, harness.NVCC13)
	// A test of another workspace has the first card all along. The shell's variable keeps the last one from Bazel.
	plain := bazel.Build(t, "//gpus:plain", withGPUs).File(t, "//gpus:plain")
	tool := bazel.Workspace.ExecPath("bazel-out/k8-fastbuild/bin/external/rules_fatbin+/tools/with_gpus/with_gpus")
	start(t, m.command(nil, tool, plain, "--hold")).says(t, "cards: 0")

	bazel.Run(t, "test", "--runs_per_test=2", "--test_tag_filters=requires-gpu", "//gpus:all", "--", "-//gpus:early_shared")
	used := m.usage(t)
	harness.ExpectEqual(t, "runs", used.Runs, map[string][]int{
		"outside": {1}, "//gpus:one": {1, 1, 1, 1, 1, 1}, "//gpus:two": {2, 2}, "//gpus:three": {3, 3},
		"//gpus:small": {1, 1, 1, 1}, "//gpus:early_static": {1, 1},
	})
	delete(used.Overlaps, "//gpus:small //gpus:small")
	harness.ExpectEqual(t, "overlaps", used.Overlaps, map[string]bool{})
	harness.ExpectEqual(t, "the most cards in use", used.MostBusy, 4)
	if used.MostOnACard > 2 {
		t.Errorf("%d tests shared a card", used.MostOnACard)
	}
}

func TestWrappedTests(t *testing.T) {
	m := newMachine(t, 2)
	bazel := m.bazel(t, harness.Clang22CUDA13)
	output := bazel.Try(t, "test", "//gpus:three", "//gpus:early_shared").Output
	harness.ExpectText(t, output, "needs 3 GPUs, and this machine has 2 with CUDA_VISIBLE_DEVICES=0,1,2,3", "Set linkstatic = True", "2 fail locally")

	// Under the tool a cuda_test takes its cards only once.
	bazel.Run(t, "test", "--run_under="+withGPUs, "--runs_per_test=2", "//gpus:plain", "//gpus:two", "//gpus:early_shared")

	// A debugger or a sanitizer must be given the test's own program, and no wrapper. This test then runs itself again.
	tool := `--run_under=sh -c 'grep -ao VisibleCards "$0" && exec "$0" --child'`
	harness.ExpectText(t, bazel.Run(t, "test", tool, "--test_output=all", "//gpus:early_static").Output, "VisibleCards\n", "cards: 0\n")

	lister := "//instrumented:lister"
	m.bazel(t, harness.NVCC13).Run(t, "coverage", "--combined_report=none", "--coverage_output_generator="+lister, "--coverage_report_generator="+lister, "//gpus:two")
	report := harness.ReadFile(t, bazel.Workspace.ExecPath("bazel-out/k8-fastbuild/testlogs/gpus/two/coverage.dat"))
	harness.ExpectText(t, report, `"file": "gpus/main.cu"`, `"count": 1, "line_number": 8`)

	used := m.usage(t)
	harness.ExpectEqual(t, "runs", used.Runs, map[string][]int{
		"//gpus:plain": {1, 1}, "//gpus:two": {2, 2, 2}, "//gpus:early_shared": {1, 1}, "//gpus:early_static": {1},
	})
	harness.ExpectEqual(t, "overlaps", used.Overlaps, map[string]bool{})
}

func TestBadAttributes(t *testing.T) {
	w := harness.Shared(t)
	cases := map[string]string{
		`gpus = -1`: "gpus is -1. Give a number from 0 up", `gpus = select({"//conditions:default": 1})`: "and no select()",
		`gpus = 1, tests_per_gpu = 0`: "tests_per_gpu is 0. Give a number from 1 up", `tests_per_gpu = 2`: "takes no GPU. Add gpus = 1",
	}
	for attributes, want := range cases {
		w.Write(t, "bad_gpus/BUILD.bazel", `load("@rules_fatbin//cuda:defs.bzl", "cuda_test")`+"\ncuda_test(name = 't', "+attributes+")")
		harness.ExpectText(t, w.Bazel(harness.NVCC13).Try(t, "query", "//bad_gpus:all").Output, "//bad_gpus:t: ", want)
	}
}
