package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// publish commits the checkout's files, as they are now, to a new repository.
func publish(t *testing.T) (url, commit string) {
	t.Helper()
	dir := t.TempDir()
	harness.Exec(t, dir, "git", "init", "--quiet", "--bare")
	git := func(args ...string) string {
		return harness.Exec(t, harness.Checkout(), "git", append([]string{
			"--git-dir=" + dir, "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.com",
		}, args...)...)
	}
	git("add", "--all")
	git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message=Snapshot")
	return "file://" + dir, strings.TrimSpace(git("rev-parse", "HEAD"))
}

const consumerModule = `
module(name = "consumer")

bazel_dep(name = "rules_fatbin", version = "0.2.0")
git_override(module_name = "rules_fatbin", remote = %q, commit = %q)

cuda = use_extension("@rules_fatbin//cuda:extensions.bzl", "toolchain")
cuda.toolkit(name = "cuda")
use_repo(cuda, "cuda")
`

const pinnedGoModule = `
bazel_dep(name = "gazelle", version = "0.47.0")
go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.module(path = "github.com/klauspost/compress", version = "v1.15.15", sum = "h1:EF27CXIuDsYJ6mmvtBRlEuB2UVOqHG1tAXgZ7yIO+lw=")
use_repo(go_deps, "com_github_klauspost_compress")
`

const consumerBuild = `
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_library")

cuda_library(name = "twice", srcs = ["twice.cu"], rdc = True)

cuda_binary(name = "program", srcs = ["main.cu"], rdc = True, deps = [":twice"])
`

// This is also the test of the oldest Bazel that the module supports.
func TestConsumerThroughGitOverride(t *testing.T) {
	url, commit := publish(t)
	w := harness.New(t)
	w.BazelVersion = "7.7.1"
	w.Write(t, "MODULE.bazel", fmt.Sprintf(consumerModule, url, commit)+pinnedGoModule)
	w.Write(t, "BUILD.bazel", consumerBuild)
	w.Write(t, "twice.cu", "__device__ int twice(int x) { return 2 * x; }\n")
	w.Write(t, "main.cu", `
__device__ int twice(int x);
__global__ void kernel(int* x) { *x = twice(*x); }
int main() { kernel<<<1, 1>>>(nullptr); }
`)

	bazel := w.Bazel(harness.NVCC13, harness.TwoArchs)
	r := bazel.Build(t, "//:program").Record(t, "//:program")
	if err := r.Check(harness.TwoArchsImages...); err != nil {
		t.Error(err)
	}
	harness.ExpectEqual(t, "launches", r.Launched(), []string{"_Z6kernelPi"})
	harness.ExpectText(t, bazel.Run(t, "info", "release").Stdout, "7.7.1")

	// The consumer's older version of a Go module stays, and the builder has just been compiled with it.
	harness.ExpectText(t, harness.ReadFile(t, w.OutputBase, "external/gazelle~~go_deps~com_github_klauspost_compress/BUILD.bazel"), "compress@v1.15.15")

	t.Run("as rules_cuda", func(t *testing.T) {
		expectOneSetOfFlags(t, w, pinnedGoModule+fmt.Sprintf(`bazel_dep(name = "rules_cuda", version = "0.3.0")
git_override(module_name = "rules_cuda", remote = %q, commit = %q, patch_cmds = ["sh tools/as_rules_cuda.sh"])`, url, commit))
	})
}
