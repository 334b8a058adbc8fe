package differential

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// A rig runs the builder's verbs for one compiler, as the actions in cuda/private do.
type rig struct {
	pair         harness.Pair
	builder, dir string
	// flags name the compiler and its tools.
	flags []string
	// shared has, for each list of options and archs, a function that precompiles clang's wrapper once.
	shared sync.Map
}

func newRig(t *testing.T, pair harness.Pair) *rig {
	t.Helper()
	r := &rig{pair: pair, dir: t.TempDir()}
	r.builder = filepath.Join(r.dir, "builder")
	harness.Exec(t, harness.Checkout(), "go", "build", "-buildvcs=false", "-trimpath", "-o", r.builder, "./tools/builder")
	r.flags = []string{"--backend=" + pair.Compiler, "--toolkit-version=" + pair.CUDA}
	for name, path := range map[string]string{
		"cc": "/usr/bin/gcc", "clang": pair.ClangPath(t), "nvcc": r.tool(t, "bin/nvcc"), "cudafe": r.tool(t, "bin/cudafe++"),
		"cicc": r.tool(t, "nvvm/bin/cicc"), "libdevice": r.tool(t, "nvvm/libdevice/libdevice.10.bc"),
	} {
		r.flags = append(r.flags, "--tool="+name+"\t"+path)
	}
	var headers []string
	must(t, fs.WalkDir(os.DirFS(pair.TargetDir(t)), "include", func(path string, _ fs.DirEntry, err error) error {
		headers = append(headers, "toolkit/"+path)
		return err
	}))
	writeFiles(t, r.dir, map[string]string{"toolkit.headers": strings.Join(headers, "\n")})
	return r
}

func (r *rig) tool(t *testing.T, path string) string { return filepath.Join(r.pair.Toolkit(t), path) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o666))
	}
}

// A build is the actions of one target. After one has failed, the others do not run.
type build struct {
	*rig
	t      *testing.T
	target target
	// root has all of the target's files, and bare only its sources, as the sandbox of code generation has.
	root, bare string
	// precompiled has the flags that offer each side its header.
	precompiled map[string][]string
	// printed has the messages of the actions that succeeded.
	printed, failure string
}

func (b *build) run(dir, verb, output string, args ...[]string) {
	b.t.Helper()
	if b.failure != "" {
		return
	}
	cmd := exec.Command(b.builder, slices.Concat([]string{verb, "--label=//p:t", "--output=" + output}, slices.Concat(args...))...)
	cmd.Dir = dir
	if messages, status := harness.Execute(b.t, cmd); status != 0 {
		b.failure = verb + ": " + messages
	} else {
		b.printed += messages
	}
}

func each(prefix string, values ...string) []string {
	var flags []string
	for _, value := range values {
		flags = append(flags, prefix+value)
	}
	return flags
}

var toolkitDirs = each("--toolkit-dir=toolkit/include", "", "/cccl")

func (b *build) reading(output string) []string {
	return slices.Concat(b.flags, toolkitDirs, each("--header=", slices.Sorted(maps.Keys(b.target.files))...),
		[]string{"--iquote=.", "--compiler-dir=/usr", "--unused-list=" + output + ".unused"})
}

// newBuild plans the target, and precompiles what the rules would.
func (r *rig) newBuild(t *testing.T, target target) *build {
	t.Helper()
	b := &build{rig: r, t: t, target: target, root: t.TempDir(), bare: t.TempDir(), precompiled: map[string][]string{}}
	writeFiles(t, b.root, target.files)
	for _, source := range target.sources {
		writeFiles(t, b.bare, map[string]string{source: target.files[source]})
	}
	out := t.TempDir()
	for _, dir := range []string{b.root, b.bare} {
		must(t, os.Symlink(out, filepath.Join(dir, "out")))
		must(t, os.Symlink(r.pair.TargetDir(t), filepath.Join(dir, "toolkit")))
	}
	own := each("--option=copts\t", slices.Concat(target.copts, []string{"--extended-lambda"})...)
	switch target.delivery {
	case forced:
		own = append(own, each("--option=copts\t", "-include", header)...)
	case precompiled:
		own = append(own, each("--option=precompiled_header\t", "-include", header)...)
	case included:
	}
	b.plan("out", own)
	if r.pair.Compiler != "clang" {
		return b
	}
	for side, step := range b.sides() {
		if target.delivery == forced || target.delivery == precompiled && side != "host" {
			b.precompiled[side] = b.precompile("out/"+side, "out/"+step, b.reading("out/"+side))
			continue
		}
		once, _ := r.shared.LoadOrStore(fmt.Sprint(target.standard, target.bazelCopts, side), sync.OnceValue(func() []string {
			dir, err := os.MkdirTemp(r.dir, "shared")
			must(t, err)
			b.plan(dir, []string{"--shared"})
			return b.precompile(dir+"/made", dir+"/"+step, slices.Concat(r.flags, toolkitDirs, []string{"--shared", "--unused-list=" + dir + "/unused"}))
		}))
		b.precompiled[side] = once.(func() []string)()
	}
	return b
}

// sides has the step that reads sources for each side, under clang.
func (b *build) sides() map[string]string {
	sides := map[string]string{"host": "host"}
	for _, arch := range b.target.archs {
		sides["compute_"+arch] = "compute_" + arch + ".preprocess"
	}
	return sides
}

var cpu = "--cpu=" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]

func (b *build) plan(dir string, more []string) {
	steps := []string{"bundle", "host"}
	if b.pair.Compiler == "nvcc" {
		steps = append(steps, "host.preprocess", "host.translate")
	}
	args := slices.Concat(each("--option=the C++ toolchain\t", b.target.standard, "-fPIC"), each("--option=--copt or --cxxopt\t", b.target.bazelCopts...), more)
	for _, arch := range b.target.archs {
		steps = append(steps, "compute_"+arch+".preprocess", "compute_"+arch+".codegen", "sm_"+arch+".assemble")
		args = append(args, "--front-end=compute_"+arch+":sm_"+arch+",compute_"+arch)
	}
	b.run(b.root, "plan", dir+"/bundle", b.flags, args, each("--step="+dir+"/", steps...), []string{cpu})
}

func (b *build) precompile(stem, step string, reading []string) []string {
	made := []string{"--pch=" + stem + ".pch", "--pch-facts=" + stem + ".facts"}
	b.run(b.root, "precompile", stem+".pch", reading, made, []string{"--step=" + step})
	return made
}

// compile returns the objects of a source, or the messages of the action that failed.
func (b build) compile(source string) (objects []string, failure string) {
	out := "out/" + filepath.Base(source) + "/"
	must(b.t, os.Mkdir(filepath.Join(b.root, out), 0o777))
	unit, isNVCC := []string{"--source=" + source, "--source-name=" + source}, b.pair.Compiler == "nvcc"
	preprocess := func(sides ...string) {
		args := []string{"--source=" + source, "--codegen-headers=" + b.dir + "/toolkit.headers"}
		for _, side := range sides {
			args = append(args, "--side="+side, "--step=out/"+side+".preprocess", "--preprocessed="+out+side+".ii")
		}
		b.run(b.root, "preprocess", out+sides[0]+".ii", b.reading(out+sides[0]), args)
	}
	preprocess(each("compute_", b.target.archs...)...)
	var images, stub, translated []string
	if isNVCC {
		stub = []string{"--stub=" + out + "launch_stub.inc", "--stub-key=" + out + "stub.key"}
	}
	for _, arch := range b.target.archs {
		virtual, cubin := "compute_"+arch, out+arch+".cubin"
		ptx := out + arch + ".ptx"
		b.run(b.bare, "codegen", ptx, b.flags, unit, stub, b.precompiled[virtual],
			[]string{"--step=out/" + virtual + ".codegen", "--preprocessed=" + out + virtual + ".ii", "--ptx=" + ptx})
		b.run(b.bare, "assemble", cubin, []string{"--ptxas=" + b.tool(b.t, "bin/ptxas"), "--step=out/sm_" + arch + ".assemble", "--ptx=" + ptx})
		images = append(images, "--image=sm_"+arch+"\t"+cubin, "--image="+virtual+"\t"+ptx)
	}
	b.run(b.bare, "bundle", out+"fatbin.o", unit, images, []string{"--fatbinary=" + b.tool(b.t, "bin/fatbinary"), "--step=out/bundle", cpu})
	host := slices.Concat(unit, b.precompiled["host"])
	if isNVCC {
		preprocess("host")
		text := []string{"--preprocessed=" + out + "host.ii"}
		b.run(b.bare, "translate", out+"host.cpp", b.flags, unit, text, []string{"--step=out/host.translate", "--key=" + out + "host.key"})
		host = slices.Concat(stub[:1], []string{"--source=" + out + "host.cpp", "--source-name=" + source, "--header=" + out + "launch_stub.inc"})
		translated = slices.Concat(stub[:1], text, []string{"--translate-step=out/host.translate"})
	}
	b.run(b.root, "host", out+"host.o", b.reading(out+"host.o"), host, []string{"--step=out/host"})
	b.run(b.bare, "verify", out+"registered", b.flags, unit, images, translated, []string{"--object=" + out + "host.o"})
	return []string{out + "host.o", out + "fatbin.o"}, b.failure
}
