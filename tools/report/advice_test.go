package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

// expectAdvice takes parts of each advice that the log should give, in order.
func expectAdvice(t *testing.T, l *testLog, want ...[]string) {
	t.Helper()
	got := slices.Concat(l.build().advise()...)
	if len(got) != len(want) {
		t.Fatalf("got %d pieces of advice, want %d: %q", len(got), len(want), got)
	}
	for i, parts := range want {
		expectContains(t, got[i].Edit+" "+got[i].Reason, parts...)
	}
}

func cubinOf(kernels int) string {
	code := fatbintest.Code{Arch: "sm_80"}
	for i := range kernels {
		code.Kernels = append(code.Kernels, fatbintest.Kernel{Symbol: fmt.Sprint("kernel", i)})
	}
	return string(code.Bytes())
}

func TestAdviseThreads(t *testing.T) {
	slow := testSource{target: "//k:app.cuda", name: "slow.cu", codegen: 20, assemble: 10, cubin: cubinOf(8)}
	for name, c := range map[string]struct {
		change func(*testSource, *testLog)
		want   [][]string
	}{
		"many kernels": {func(*testSource, *testLog) {}, [][]string{{"Set compile_threads = 2 on //k:app.", "30.0 s runs through k/slow.cu", "to 18.0 s, since its 8 kernels"}}},
		"one kernel":   {func(s *testSource, _ *testLog) { s.cubin = cubinOf(1) }, nil},
		"no outputs":   {func(_ *testSource, l *testLog) { l.elsewhere = true }, [][]string{{"to 18.0 s if that has several kernels"}}},
		"clang":        {func(s *testSource, _ *testLog) { s.compiler = "clang" }, [][]string{{"to 26.0 s"}}},
		"has threads":  {func(s *testSource, _ *testLog) { s.args = []string{"--threads=2"} }, nil},
		"quick":        {func(s *testSource, _ *testLog) { s.codegen, s.assemble = 2, 1 }, nil},
		"another chain takes over": {
			func(_ *testSource, l *testLog) {
				l.compile(testSource{target: "//k:next", name: "next.cu", codegen: 25})
			},
			[][]string{{"//k:app.", "That needs idle cores"}, {"//k:next.", "25.0 s", "15.0 s"}},
		},
		"off the chain": {func(_ *testSource, l *testLog) { l.run(testAction{mnemonic: "Genrule", seconds: 99, output: "x"}) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			l, source := newLog(t, 1), slow
			c.change(&source, l)
			l.compile(source)
			expectAdvice(t, l, c.want...)
		})
	}
}

func TestAdviseMemory(t *testing.T) {
	l := newLog(t, 1)
	measured := func(target, mnemonic, file string, peak int) {
		output := testSource{target: target, name: "a.cu"}.path(file)
		l.run(testAction{mnemonic: mnemonic, target: target, output: output, content: strings.Repeat(".", peak)})
	}
	measured("//k:fits", codegen, "compute_80.ptx.1000of1000.peak", 900)
	measured("//k:idle", codegen, "compute_80.ptx.8000of8000.peak", 1500)
	measured("//k:hungry", codegen, "compute_80.ptx.1000of1000.peak", 1800)
	measured("//k:hungry", assemble, "sm_80.cubin.500of1000.peak", 1200)
	expectAdvice(t, l,
		[]string{"Set compile_memory_mb = 3000 on //k:hungry.", "CudaAssemble of k/a.cu (sm_80) took 1200 MB and declared 500"},
		[]string{"Set compile_memory_mb = 2000 on //k:idle.", "4 times as many"},
	)
}

func TestAdvisePrecompiledHeader(t *testing.T) {
	const include = "#include \"gemm.cuh\"\n"
	for name, c := range map[string]struct {
		compiler, second, pch string
		preprocess            float64
		want                  string
	}{
		"one header":          {"clang", include, "", 1.5, `Set precompiled_header = "gemm.cuh" on //k:gemm. Its 8 sources`},
		"as people save it":   {"clang", "\ufeff// A note.\r\n/* More * text. */\r\n# include \"k/gemm.cuh\"\r\n", "", 1.5, "about 18.0 s of the target's 60.0 s"},
		"the shared wrapper":  {"clang", include, "bazel-out/cfg/bin/cuda/_cuda/shared/pch/host.pch", 1.5, "precompiled_header"},
		"its own already":     {"clang", include, "bazel-out/cfg/bin/k/_cuda/gemm/pch/host.pch", 1.5, ""},
		"a macro comes first": {"clang", "#define N 2\n" + include, "", 1.5, ""},
		"another header":      {"clang", "#include \"other.cuh\"\n", "", 1.5, ""},
		"a light header":      {"clang", include, "", 0.1, ""},
		"nvcc":                {"nvcc", include, "", 1.5, ""},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 1)
			for file, content := range map[string]string{"BUILD": "#", "gemm.cuh": "//", "other.cuh": "//"} {
				l.write("k/"+file, content)
			}
			for i, content := range append(slices.Repeat([]string{include}, 7), c.second) {
				source := testSource{target: "//k:gemm", name: fmt.Sprint(i, ".cu"), compiler: c.compiler, codegen: 6, args: []string{"--threads=2", "--pch=" + c.pch}}
				l.write("k/"+source.name, content)
				l.run(testAction{mnemonic: preprocess, target: source.target, seconds: c.preprocess, output: source.path("compute_80.pack"), args: []string{"--backend=" + c.compiler}})
				l.compile(source)
			}
			if c.want == "" {
				expectAdvice(t, l)
			} else {
				expectAdvice(t, l, []string{c.want})
			}
		})
	}
}

func TestHeaderOfAnotherPackage(t *testing.T) {
	l := newLog(t, 1)
	l.write("lib/BUILD.bazel", "#")
	for file, want := range map[string]string{"lib/include/a.cuh": "//lib:include/a.cuh", "top/a.cuh": "//:top/a.cuh", "k/a.cuh": "//:k/a.cuh"} {
		if got := l.build().labelFrom("//k:gemm", file); got != want {
			t.Errorf("%s is called %s, want %s", file, got, want)
		}
	}
}

func TestAdviseFrontEnds(t *testing.T) {
	for name, c := range map[string]struct {
		second              string
		elsewhere, embedded bool
		want                [][]string
	}{
		"the same":           {second: "add", want: [][]string{{"as in sm_80,sm_86.", "saves 8.0 s", "(2) gave the same PTX"}}},
		"only as long":       {second: "mul"},
		"longer":             {second: "add.x", elsewhere: true},
		"no outputs":         {second: "add", elsewhere: true, want: [][]string{{"PTX of the same size"}}},
		"its PTX is shipped": {second: "add", embedded: true},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 1)
			l.elsewhere = c.elsewhere
			for name, texts := range map[string][]string{"a.cu": {"add", "add", "other"}, "b.cu": {"add", c.second, "add"}} {
				for i, arch := range []int{80, 86, 90} {
					l.compile(testSource{target: "//k:k", name: name, arch: arch, codegen: 4, ptx: texts[i]})
				}
			}
			if c.embedded {
				l.run(testAction{mnemonic: bundle, target: "//k:k", output: "bundle.o", args: []string{"--image=compute_86\tfile"}})
			}
			expectAdvice(t, l, c.want...)
		})
	}
}
