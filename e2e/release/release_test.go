package release

import (
	"debug/elf"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// The library is in another module, as a third party's would be, and that module was written for rules_cuda.
var releaseConsumer = map[string]string{
	"BUILD.bazel": `
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary")
cuda_binary(name = "program", deps = ["@third//lib"])
`,
	"third/MODULE.bazel": `
module(name = "third")
bazel_dep(name = "rules_fatbin", version = "0.2.0", repo_name = "rules_cuda")
`,
	"third/lib/BUILD.bazel": `
load("@rules_cuda//cuda:defs.bzl", "cuda_library")
genrule(name = "generate", outs = ["include/generated.h"], cmd = "echo '#define GENERATED 2' >$@")
cuda_library(
    name = "lib",
    srcs = ["lib.cu", "include/generated.h", "include/private.cuh"],
    hdrs = ["public/api.h"],
    includes = ["include"],
    rdc = True,
    strip_include_prefix = "/lib/public",
    visibility = ["//visibility:public"],
)
`,
	"third/lib/public/api.h":        "#include <stdio.h>\n",
	"third/lib/include/private.cuh": "#include <generated.h>\n",
	"third/lib/lib.cu": `
#include <api.h>
#include "lib/include/private.cuh"
__global__ void kernel() {}
int main() { kernel<<<1, GENERATED>>>(); puts(BAZEL_CURRENT_REPOSITORY); }
`,
}

func TestRelease(t *testing.T) {
	dir := t.TempDir()
	release := exec.Command(filepath.Join(harness.Checkout(), "tools", "dev"), "release", dir)
	var messages strings.Builder
	release.Stderr = &messages
	snippet, err := release.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &messages)
	}
	t.Run("archive", func(t *testing.T) { checkReleaseArchive(t, dir, string(snippet)) })

	w := harness.New(t)
	w.Write(t, "MODULE.bazel", string(snippet)+`
bazel_dep(name = "third")
local_path_override(module_name = "third", path = "third")
`)
	for name, content := range releaseConsumer {
		w.Write(t, name, content)
	}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			build, spawns := w.Bazel(pair, harness.Flag("archs", "sm_80")).BuildLogged(t, "//:program")
			recording := build.Record(t, "//:program")
			if err := recording.Check("sm_80"); err != nil {
				t.Error(err)
			}
			harness.ExpectEqual(t, "BAZEL_CURRENT_REPOSITORY", recording.Output, "third+\n")
			harness.ExpectEqual(t, "device compiles", spawns.Count()["CudaCodegen"], 1)
			for _, spawn := range spawns {
				if strings.HasPrefix(spawn.Mnemonic, "Go") {
					t.Errorf("%s ran for %s", spawn.Mnemonic, spawn.Label)
				}
			}
		})
	}
	inspected := w.Bazel(harness.Clang22CUDA13, harness.Flag("archs", "sm_80")).Run(t, "run", "@rules_fatbin//tools/inspect", "--", w.ExecPath("bazel-out/k8-fastbuild/bin/program"))
	harness.ExpectText(t, inspected.Stdout, "sm_80", "kernel()")
	fetched := harness.Exec(t, w.OutputBase, "ls", "external")
	harness.ExpectText(t, fetched, "rules_fatbin+")
	// go_toolchains and go_host_compatible_sdk_label are a few lines of Starlark, which rules_go makes in every build.
	harness.ExpectEqual(t, "repositories for Go", regexp.MustCompile(`(?m)^(gazelle.*|rules_go.*(__download|__host|default_sdk).*)$`).FindAllString(fetched, -1), nil)

	t.Run("as rules_cuda", func(t *testing.T) {
		_, override, _ := strings.Cut(messages.String(), "in place of the above:\n")
		harness.ExpectText(t, override, "rules_cuda-v")
		expectOneSetOfFlags(t, w, override)
	})
}

// checkReleaseArchive finds the archive as the registry would, by the template.
func checkReleaseArchive(t *testing.T, dir, snippet string) {
	version := regexp.MustCompile(`version = "(.+)"`).FindStringSubmatch(snippet)[1]
	template := strings.NewReplacer("{VERSION}", version, "{TAG}", "v"+version).Replace(harness.ReadFile(t, harness.Checkout(), ".bcr/source.template.json"))
	var source struct {
		URL         string
		StripPrefix string `json:"strip_prefix"`
	}
	if err := json.Unmarshal([]byte(template), &source); err != nil {
		t.Fatal(err)
	}
	harness.Exec(t, dir, "tar", "--extract", "--file", filepath.Base(source.URL))
	for cpu, machine := range map[string]elf.Machine{"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64} {
		for _, name := range []string{"builder-linux-" + cpu, "inspect-linux-" + cpu} {
			program, err := elf.Open(filepath.Join(dir, source.StripPrefix, "cuda/private/prebuilt", name))
			if err != nil {
				t.Fatal(err)
			}
			harness.ExpectEqual(t, "the machine of "+name, program.Machine, machine)
			if program.Section(".interp") != nil {
				t.Errorf("%s is not static", name)
			}
			program.Close()
		}
	}
}

func TestReleaseRefusesATagOfAnotherVersion(t *testing.T) {
	output, err := exec.Command(filepath.Join(harness.Checkout(), "tools", "dev"), "release", t.TempDir(), "https://example.com/v0.0.1").CombinedOutput()
	if err == nil {
		t.Error("it succeeded")
	}
	harness.ExpectText(t, string(output), "and not v0.0.1")
}
