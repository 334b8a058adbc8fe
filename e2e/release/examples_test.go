package release

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

func TestExamples(t *testing.T) {
	pair := harness.NVCC13
	bazel := harness.Copy(t, "examples").Bazel(pair, harness.TwoArchs, "--repo_env=PYTHON="+harness.Installed(t, "python-3.12")+"/python3")
	build := bazel.Build(t, "//...")

	labels := strings.Fields(bazel.Run(t, "query", "--query_file="+harness.Checkout()+"/tools/devenv/example-programs.query").Stdout)
	harness.ExpectText(t, strings.Join(labels, "\n"), "//matmul:matmul_test", "//particles:particles", "//thrust_sort:", "//vector_add:")
	for _, label := range append(labels, "//go:go") {
		program := build.File(t, label)
		// No kernel runs over the recording runtime, so a program that passes there does not check its result.
		t.Run(label[2:]+"/recorded", func(t *testing.T) {
			r, err := recorder.Record(recorder.Program{Path: program, Toolkit: pair.Toolkit(t)})
			if err != nil {
				t.Fatal(err)
			}
			if err := r.Check(); err != nil {
				t.Error(err)
			}
			if len(r.Launches) == 0 || r.ExitCode != 1 {
				t.Errorf("exit status %d after %d launches, want 1 after some:\n%s", r.ExitCode, len(r.Launches), r.Output)
			}
			harness.ExpectText(t, r.Output, "FAILED")
		})
		t.Run(label[2:]+"/gpu", func(t *testing.T) {
			output, exitCode := harness.Execute(t, exec.Command(program))
			if exitCode == 77 && strings.HasPrefix(output, "SKIPPED") {
				t.Skip(output)
			}
			harness.ExpectEqual(t, "exit status", exitCode, 0)
			harness.ExpectText(t, output, "PASSED")
		})
	}

	bazel.Build(t, "//custom_rule", "--aspects=//custom_rule:sizes.bzl%sizes", "--output_groups=sizes")
	sizes := harness.ReadFile(t, bazel.Workspace.ExecPath("bazel-out/k8-fastbuild/bin/custom_rule/square.sizes.txt"))
	harness.ExpectEqual(t, "sizes", regexp.MustCompile(` \d{4,}\n`).ReplaceAllString(sizes, ";"), "float.cu sm_80;float.cu sm_90;int.cu sm_80;int.cu sm_90;")

	tests := bazel.Run(t, "test", "//...").Output
	harness.ExpectText(t, tests, "//particles:forces_test", "//python_extension:import_test")
	if strings.Contains(tests, "SKIPPED") {
		t.Errorf("a test was skipped:\n%s", tests)
	}
	if strings.Contains(tests, "matmul_test") {
		t.Errorf("a test that needs a GPU was not left out:\n%s", tests)
	}
}
