package compile

import (
	"os"
	"regexp"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// Each pattern is a whole line as the compiler writes it, from the workspace-relative path on.
var compilerErrors = map[string][]string{
	"nvcc": {
		`errors/missing_include\.cu:1:10: fatal error: errors/no_such_header\.h: No such file or directory`,
		`(\./)?errors/broken\.cuh\(3\): error: identifier "undeclared_on_device" is undefined`,
		`errors/host_error\.cu\(2\): error: identifier "undeclared_on_host" is undefined`,
		`ptxas bazel-out/.*assembler_error.*, line \d+; error +: .*no_such_instruction.*`,
	},
	"clang": {
		`errors/missing_include\.cu:1:10: fatal error: 'errors/no_such_header\.h' file not found`,
		`(\./)?errors/broken\.cuh:3:10: error: use of undeclared identifier 'undeclared_on_device'`,
		`errors/host_error\.cu:2:25: error: use of undeclared identifier 'undeclared_on_host'`,
		`ptxas bazel-out/.*assembler_error.*, line \d+; error +: .*no_such_instruction.*`,
	},
}

func TestCompilerErrors(t *testing.T) {
	targets := []string{"//errors:missing_include", "//errors:device_error", "//errors:host_error", "//errors:assembler_error"}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			w := harness.Shared(t)
			bazel := w.Bazel(pair, harness.TwoArchs).With("--keep_going")
			output := bazel.BuildFails(t, targets...)
			for _, pattern := range compilerErrors[pair.Compiler] {
				if !regexp.MustCompile(`(?m)^` + pattern + `$`).MatchString(output) {
					t.Errorf("no line matches %q in:\n%s", pattern, output)
				}
			}
			if path := regexp.MustCompile(`\S*(/sandbox/|/execroot/|/proc/self/cwd)\S*`).FindString(output); path != "" {
				t.Errorf("the output shows where Bazel ran the compiler: %s", path)
			}

			// A sandbox would throw away whatever a failed step left.
			_, spawns := bazel.BuildFailsLogged(t, append(targets, "--spawn_strategy=local")...)
			failed := map[string]bool{}
			for _, spawn := range spawns {
				if spawn.ExitCode == 0 {
					continue
				}
				failed[spawn.Label] = true
				for _, file := range spawn.Outputs {
					if _, err := os.Stat(w.ExecPath(file)); err == nil {
						t.Errorf("the failed %s of %s left %s", spawn.Mnemonic, spawn.Label, file)
					}
				}
			}
			harness.ExpectEqual(t, "targets with a failed step", len(failed), len(targets))
		})
	}
}
