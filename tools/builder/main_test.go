package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// assembleWith runs the assemble verb over a script that plays a ptxas that misbehaves, which the real one
// will not do on request. The script's last argument is its output. It returns what is left in the output directory.
func assembleWith(ctx context.Context, t *testing.T, script string, flags ...string) (left []string, stderr string, err error) {
	t.Helper()
	t.Chdir(t.TempDir())
	setup := errors.Join(
		os.Mkdir("out", 0o777),
		action.WriteFile("whole", elfobj.Data{}.Write),
		os.WriteFile("ptxas", []byte("#!/bin/sh\nfor output; do :; done\n"+script), 0o777),
		os.WriteFile("params", []byte("--ptxas=ptxas\n--step=step\n'--ptx=a b.ptx'\n"), 0o666),
		facts.Write("step", &facts.Step{Flags: []string{"-m64"}}),
	)
	if setup != nil {
		t.Fatal(setup)
	}
	var messages bytes.Buffer
	err = run(ctx, append([]string{"assemble", "--label=//a:b", "--output=out/a.cubin", "--params=params"}, flags...), &messages)
	left, _ = filepath.Glob("out/*")
	return left, messages.String(), err
}

func TestSuccessLeavesOnlyTheOutput(t *testing.T) {
	left, stderr, err := assembleWith(t.Context(), t, `cp ../../whole "$output"; echo "$2: a warning"`)
	if err != nil || len(left) != 1 || left[0] != "out/a.cubin" || stderr != "a b.ptx: a warning\n" {
		t.Errorf("left %v, printed %q, returned %v", left, stderr, err)
	}
}

func TestVerbosePrintsTheCommandAndItsTime(t *testing.T) {
	_, stderr, err := assembleWith(t.Context(), t, `sleep 0.05; cp ../../whole "$output"`, "--verbose")
	command, took, _ := strings.Cut(strings.TrimSpace(stderr), "\n# took ")
	if duration, _ := time.ParseDuration(took); err != nil || !strings.HasPrefix(command, "ptxas -m64 ") || duration < 50*time.Millisecond {
		t.Errorf("printed %q, returned %v", stderr, err)
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	for script, want := range map[string]string{
		`echo half >"$output"; echo error; exit 1`: action.ErrReported.Error(),
		`echo half >"$output"; exit 3`:             "//a:b: ptxas: exit status 3",
		`echo half >"$output"; kill -KILL $$`:      "lack of memory",
		`: >"$output"`:                             "it is incomplete",
		`head -c -8 ../../whole >"$output"`:        "it is incomplete",
		`true`:                                     "no tool wrote out/a.cubin",
	} {
		left, _, err := assembleWith(t.Context(), t, script)
		if err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("%s: left %v, returned %v, want %q", script, left, err, want)
		}
	}
}

func TestAKilledToolIsExplained(t *testing.T) {
	for _, script := range []string{
		`kill -KILL $$`,
		`echo "g++: fatal error: Killed signal terminated program cc1plus"; exit 1`,
		`echo "clang++: error: unable to execute command: Killed"; exit 1`,
	} {
		_, _, err := assembleWith(t.Context(), t, script, "--doing=Assembling a/k.cu (sm_80)")
		want := regexp.MustCompile(`^//a:b: ptxas was killed, .* while assembling a/k.cu \(sm_80\). It had taken \d+ MB. Set compile_memory_mb`)
		if err == nil || !want.MatchString(err.Error()) {
			t.Errorf("%s: returned %v", script, err)
		}
	}
}

func TestInterruptionLeavesNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	started := filepath.Join(t.TempDir(), "started")
	go func() {
		defer interrupt()
		for _, err := os.Stat(started); err != nil && ctx.Err() == nil; _, err = os.Stat(started) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	left, _, err := assembleWith(ctx, t, `echo half >"$output"; : >'`+started+`'; exec sleep 60`)
	if err == nil || !strings.Contains(err.Error(), "interrupted") || len(left) > 0 {
		t.Errorf("left %v, returned %v", left, err)
	}
}

func TestSidesMustHaveSeenOneMachine(t *testing.T) {
	t.Chdir(t.TempDir())
	for file, headers := range map[string][]*facts.MachineHeaders_Header{
		"device": {{Path: "/usr/include/site.h", Sha256: []byte{1}}, {Path: "/usr/include/device.h"}},
		"host":   {{Path: "/usr/include/site.h", Sha256: []byte{1}}},
		"later":  {{Path: "/usr/include/site.h", Sha256: []byte{2}}},
	} {
		if err := facts.Write(file, &facts.MachineHeaders{Headers: headers}); err != nil {
			t.Fatal(err)
		}
	}
	if err := checkOneMachine("a.cu", []string{"device", "host"}); err != nil {
		t.Error(err)
	}
	if err := checkOneMachine("a.cu", []string{"device", "later"}); err == nil || !strings.Contains(err.Error(), "versions of /usr/include/site.h") {
		t.Errorf("got %v", err)
	}
}
