package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/inspect"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

// sampleProgram has one source for two architectures with PTX, and one that was built for only the first.
func sampleProgram() []byte {
	add := func(registers, shared uint32) []ft.Kernel {
		return []ft.Kernel{{Symbol: "_Z3addPfi", Registers: registers, Shared: shared, Stack: 16}}
	}
	return ft.Host(elf.ET_EXEC, ft.Loadable(
		ft.Fatbin(
			ft.Code{Arch: "compute_100", Kernels: add(0, 0)},
			ft.Code{Arch: "sm_100", Kernels: add(32, 1024)},
			ft.Code{Arch: "sm_80", Kernels: add(24, 0)},
		),
		ft.Fatbin(ft.Code{Arch: "sm_80", Kernels: []ft.Kernel{{Symbol: "legacy", Registers: 8}}}),
	))
}

// runOn runs the program as `bazel run` does, on a file "input" in the user's directory.
func runOn(t *testing.T, data []byte, args ...string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("BUILD_WORKING_DIRECTORY", dir)
	if err := os.WriteFile(filepath.Join(dir, "input"), data, 0o644); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run(args, &out)
	return out.String(), err
}

func mustInspect(t *testing.T, data []byte, flags ...string) string {
	t.Helper()
	out, err := runOn(t, data, append([]string{"input"}, flags...)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestSummary(t *testing.T) {
	want := `input: program, 3.6 KiB, with 3.3 KiB of device code in 2 fatbins

  ARCH         CODE     IMAGES  KERNELS     SIZE   STORED  COMPRESSION
  sm_80        SASS          2        2  1.8 KiB  1.8 KiB  none
  sm_100       SASS          1        1  1.0 KiB  1.0 KiB  none
  compute_100  PTX 9.0       1        1    208 B    208 B  none

  REGISTERS  SHARED  STACK  KERNEL
      24-32  0-1024     16  add(float*, int)
          8       0      0  legacy  [only sm_80]
  Sizes are in bytes, and ranges span the architectures. --full lists each, with whole names.

It runs on
  natively    8.0 (A100), 8.6 (RTX 30), 8.9 (RTX 40)
  in part     10.0 (B200) 50%, 10.3 (B300) 50%, 10.7 50%, 11.0 (Thor) 50%, 12.0 (RTX 50) 50%,
              12.1 (GB10) 50%, later generations 50%
  not at all  5.0 (GTX 750), 5.2 (GTX 900), 6.0 (P100), 6.1 (GTX 10), 7.0 (V100), 7.5 (T4),
              8.7 (Orin), 9.0 (H100)
  Each share is of the file's 2 kernels.
  Fatbin 1, at byte 2472, has nothing for 10.0, 10.3, 10.7, 11.0, 12.0, 12.1. It holds legacy.
`
	if diff := cmp.Diff(want, mustInspect(t, sampleProgram())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTablesSay(t *testing.T) {
	kernel := func(symbol string) []ft.Kernel { return []ft.Kernel{{Symbol: symbol, Registers: 9}} }
	input := ft.Relocatable(ft.Fatbin(ft.Code{Arch: "sm_90", Relocatable: true, Kernels: kernel("dropped")}, ft.Code{Arch: "lto_90"}))
	linked := ft.Loadable(ft.Fatbin(ft.Code{Arch: "sm_90", Kernels: kernel("kept")}))
	for name, test := range map[string]struct {
		data        []byte
		flags, want []string
		not         string
	}{
		"full": {
			data: sampleProgram(), flags: []string{"--full"},
			want: []string{"Fatbin 1, at byte", "add(float*, int) ARCH REGISTERS SHARED STACK sm_80 24 0 16 sm_100 32 1024 16 compute_100 - - -"},
		},
		"no device code": {data: ft.Host(elf.ET_DYN), want: []string{"shared library", "no device code"}, not: "runs on"},
		"no kernels":     {data: ft.Fatbin(), want: []string{"No images.", "needs no particular GPU"}, not: "runs on"},
		"unread member": {
			data: ft.Archive(ft.Member{Name: "a.o", Data: []byte("BC\xc0\xde")}), want: []string{"Not read: member a.o is LLVM bitcode"},
		},
		"before a device link": {
			data: ft.Host(elf.ET_REL, input),
			want: []string{"lto_90 LTO IR, relocatable 1 -", "9 - - dropped", "After a device link", "by LTO link 10.0"},
		},
		"after a device link": {
			data: ft.Host(elf.ET_EXEC, linked, input, ft.Wrapper(2)), want: []string{"9 0 0 kept It runs on"}, not: "dropped",
		},
		"linked by the driver": {
			data: ft.Host(elf.ET_EXEC, ft.Loadable(ft.Fatbin()), ft.Wrapper(2), ft.Relocatable(ft.Fatbin(
				ft.Code{Arch: "sm_80", Relocatable: true, Kernels: kernel("late")}, ft.Code{Arch: "compute_80", Kernels: kernel("late")},
			))),
			want: []string{"late It runs on by JIT 8.0 (A100)", "later generations"}, not: "no kernels",
		},
		"escape sequence in a name": {
			data: ft.Code{Arch: "sm_90", Kernels: kernel("a\x1b[2Jb")}.Bytes(), want: []string{"a?[2Jb"}, not: "\x1b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			out := mustInspect(t, test.data, test.flags...)
			words := strings.Join(strings.Fields(out), " ")
			for _, want := range test.want {
				if !strings.Contains(words, want) {
					t.Errorf("no %q in:\n%s", want, out)
				}
			}
			if test.not != "" && strings.Contains(words, test.not) {
				t.Errorf("%q in:\n%s", test.not, out)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	program := sampleProgram()
	for _, test := range []struct {
		data       []byte
		args, want string
		isUsage    bool
	}{
		{program, "", "two to compare, not 0", true},
		{program, "input input input", "two to compare, not 3", true},
		{program, "--fail-on=size input", "needs two files", true},
		{program, "--fail-on=speed input input", `"speed" is not one of registers, spills`, true},
		{program, "--json input input", "describe one file", true},
		{program, "--jsno input", "not defined: -jsno", true},
		{program, "absent", "absent: no such file", false},
		{program, ".", "not a regular file", false},
		{nil, "input", "input: truncated or damaged: the file is empty", false},
		{program[:len(program)-1], "--json input", "; build or copy it again", false},
		{[]byte("hello"), "input", "not an ELF program", false},
		{[]byte(`{"format": "rules_fatbin.inspect", "vers`), "input", "not a valid JSON report", false},
		{[]byte(`{"format": "rules_fatbin.inspect", "version": 1, "gpus": 3}`), "input", "not a valid JSON report", false},
		{[]byte(`{"format": {}, "version": 1}`), "input", "not a report from inspect", false},
		{[]byte(`{"format": "rules_fatbin.inspect", "version": 2, "gpus": 3}`), "input", "use a later rules_fatbin", false},
	} {
		out, err := runOn(t, test.data, strings.Fields(test.args)...)
		if err == nil || !strings.Contains(err.Error(), test.want) || errors.Is(err, errUsage) != test.isUsage || out != "" {
			t.Errorf("inspect %s: got %v and output %q, want an error with %q", test.args, err, out, test.want)
		}
	}
}

func TestAbsolutePathIgnoresTheWorkingDirectory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "elsewhere")
	if err := os.WriteFile(path, sampleProgram(), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := runOn(t, nil, path); err != nil || !strings.HasPrefix(out, path+": program") {
		t.Errorf("got %v and %q", err, out)
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add(sampleProgram())
	f.Add(storedReport(f))
	f.Add([]byte(`{"format": "rules_fatbin.inspect", "version": 1, "fatbins": [{}], "gpus": [{"lacking_fatbins": [-1, 0, 7]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		described, err := inspect.Describe("input", data)
		if err != nil {
			return
		}
		described.WriteTables(io.Discard, false)
		described.WriteTables(io.Discard, true)
		var saved bytes.Buffer
		if err := described.WriteJSON(&saved); err != nil {
			t.Fatal(err)
		}
		if _, err := inspect.Describe("saved", saved.Bytes()); err != nil {
			t.Errorf("the report does not open: %v", err)
		}
	})
}
