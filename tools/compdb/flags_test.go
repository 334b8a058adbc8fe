package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Each maps copts to what clangd should get for them.
var translations = [][2]string{
	{"-DA=f(1,2)", "-DA=f(1,2)"},
	{"--define-macro B", "-DB"},
	{"-Iexternal/x", "-I /base/external/x"},
	{"--pre-include=bazel-out/k8/bin/p.h", "-include /base/execroot/_main/bazel-out/k8/bin/p.h"},
	{"--std c++20", "-std=c++20"},
	{"--default-stream per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"},
	{"-Xcompiler=-Wall,-fno-rtti,-fno-canonical-system-headers", "-Wall -fno-rtti"},
	{"--sysroot=external/root", "--sysroot=/base/external/root"},
	{"-Werror all-warnings", ""},
	{"-Xcudafe --a", ""},
	{"-noeh", "-fno-exceptions"},
	{"-Xptxas -Wfoo", ""},
	{"-Wl,-z,now", ""},
	{"--use_fast_math", ""},
	{"-maxrregcount=32", ""},
}

func TestCoptsTranslateInAnyCompany(t *testing.T) {
	p := &project{execRoot: "/base/execroot/_main"}
	bare, err := p.flags(&target{isCUDA: true}, "host")
	must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var copts, want []string
		for range random.IntN(5) {
			pair := translations[random.IntN(len(translations))]
			copts, want = append(copts, strings.Fields(pair[0])...), append(want, strings.Fields(pair[1])...)
		}
		got, err := p.flags(&target{isCUDA: true, options: map[options.Origin][]string{options.Copts: copts}}, "host")
		must(t, err)
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got[len(bare):]))); diff != "" {
			t.Fatalf("%q (-want +got):\n%s", copts, diff)
		}
	}
}

func TestViews(t *testing.T) {
	for view, want := range map[string]string{
		"host":   "--cuda-host-only --offload-arch=sm_75 -U__CUDA_ARCH_LIST__ -D__CUDA_ARCH_LIST__=1000,1200",
		"device": "--cuda-device-only --offload-arch=sm_100 -U__CUDA_ARCH_LIST__ -D__CUDA_ARCH_LIST__=1000,1200",
		"sm_90a": "--cuda-device-only --offload-arch=sm_90a -U__CUDA_ARCH_LIST__ -D__CUDA_ARCH_LIST__=900,1000,1200",
	} {
		if got := strings.Join(viewFlags(view, []string{"compute_100f", "compute_120"}), " "); got != want {
			t.Errorf("%s gives %s, want %s", view, got, want)
		}
	}
}
