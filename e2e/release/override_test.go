package release

import (
	"os"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// A root and two dependencies as the registry has them. Each dependency asks for a toolkit of its own, which is not there.
// Two more come from a WORKSPACE, which also declares the repositories that their macros would.
const rulesCUDAGraph = `
-- BUILD.bazel --
load("@rules_cuda//cuda:defs.bzl", "cuda_binary")
cuda_binary(name = "program", srcs = ["main.cc"], deps = ["@newer//:newer", "@older//:older", "@legacy", "@xla"])
-- main.cc --
void Newer(), Older(), Legacy(), XLA();
int main() { Newer(); Older(); Legacy(); XLA(); }
-- WORKSPACE.bzlmod --
load("@bazel_tools//tools/build_defs/repo:local.bzl", "local_repository")
[local_repository(name = name, path = name) for name in ["legacy", "xla", "rules_cuda", "local_config_cuda"]]
-- legacy/WORKSPACE --
-- legacy/BUILD.bazel --
load("@rules_cuda//cuda:defs.bzl", "cuda_library", "requires_cuda")
cuda_library(name = "legacy", srcs = ["legacy.cu"], rdc = True, deps = ["@local_cuda//:cuda_runtime"],
             target_compatible_with = requires_cuda(), visibility = ["//visibility:public"])
-- legacy/legacy.cu --
__global__ void LegacyKernel() {}
void Legacy() { LegacyKernel<<<1, 1>>>(); }
-- xla/WORKSPACE --
-- xla/BUILD.bazel --
load("@local_config_cuda//cuda:build_defs.bzl", "cuda_library")
cuda_library(name = "xla", srcs = ["xla.cu.cc"], deps = ["@local_config_cuda//cuda:cuda_headers"], visibility = ["//visibility:public"])
-- xla/xla.cu.cc --
#include "third_party/gpus/cuda/include/cuda.h"
__global__ void XLAKernel() {}
void XLA() { XLAKernel<<<1, 1>>>(); }
-- newer/MODULE.bazel --
module(name = "newer")
bazel_dep(name = "rules_cuda", version = "0.3.0")
cuda = use_extension("@rules_cuda//cuda:extensions.bzl", "toolchain")
cuda.toolkit(name = "cuda", toolkit_path = "/nowhere")
use_repo(cuda, "cuda")
-- newer/BUILD.bazel --
load("@rules_cuda//cuda:defs.bzl", "cuda_library")
cuda_library(name = "newer", srcs = ["newer.cu"], deps = ["@cuda//:cuda_runtime"], visibility = ["//visibility:public"])
-- newer/newer.cu --
__global__ void NewerKernel() {}
void Newer() { NewerKernel<<<1, 1>>>(); }
-- older/MODULE.bazel --
module(name = "older")
bazel_dep(name = "rules_cuda", version = "0.2.1")
cuda = use_extension("@rules_cuda//cuda:extensions.bzl", "toolchain")
cuda.local_toolchain(name = "local_cuda", toolkit_path = "/nowhere")
use_repo(cuda, "local_cuda")
-- older/BUILD.bazel --
load("@rules_cuda//cuda:defs.bzl", "cuda_library")
cuda_library(name = "older", srcs = ["older.cu"], deps = ["@local_cuda//:cuda_runtime"], visibility = ["//visibility:public"])
-- older/older.cu --
__global__ void OlderKernel() {}
void Older() { OlderKernel<<<1, 1>>>(); }
`

const rulesCUDARoot = `
bazel_dep(name = "newer")
local_path_override(module_name = "newer", path = "newer")
bazel_dep(name = "older")
local_path_override(module_name = "older", path = "older")
cuda = use_extension("@rules_cuda//cuda:extensions.bzl", "toolchain")
cuda.toolkit(name = "cuda")
cuda.toolkit(name = "local_cuda")
use_repo(cuda, "local_config_cuda", "local_cuda")
`

// expectOneSetOfFlags builds that graph, given the lines that override rules_cuda.
func expectOneSetOfFlags(t *testing.T, w *harness.Workspace, override string) {
	t.Helper()
	w.WriteFiles(t, ".", rulesCUDAGraph)
	w.Write(t, "MODULE.bazel", override+rulesCUDARoot)
	bazel := w.Bazel(harness.NVCC13, "--@rules_cuda//cuda:archs=sm_90", "--enable_workspace")
	bazel.RulesName = "rules_cuda"
	recording := bazel.Build(t, "//:program").Record(t, "//:program")
	harness.ExpectEqual(t, "launches", recording.Launched(), []string{"_Z11NewerKernelv", "_Z11OlderKernelv", "_Z12LegacyKernelv", "_Z9XLAKernelv"})
	if err := recording.Check("sm_90"); err != nil {
		t.Error(err)
	}
}

// No registry here has the real rules_cuda. This has the kind and the attribute by which the rules know its libraries.
const foreignLibraries = `
-- defs.bzl --
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
cuda_library = rule(
    implementation = lambda ctx: [CcInfo()],
    attrs = {"srcs": attr.label_list(allow_files = True), "_default_cuda_archs": attr.string()},
)
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_device_link")
load(":defs.bzl", "cuda_library")
cuda_library(name = "theirs", srcs = ["theirs.cu"])
cuda_device_link(name = "sealed", deps = [":theirs"])
[cuda_binary(name = name, deps = [":theirs"], linkshared = True) for name in ["first", "second"]]
`

func TestLibrariesOfTheRealRulesCUDAAreNotedOnce(t *testing.T) {
	w := harness.Shared(t)
	w.WriteFiles(t, "foreign", foreignLibraries)
	for _, targets := range []string{"//foreign:all", "//foreign:sealed"} {
		// The notice is an action's, and so is printed only when its output is not there. A cache hit must put it there.
		_ = os.Remove(w.ExecPath("bazel-out/k8-fastbuild/bin/external/rules_fatbin+/cuda/private/backends/foreign_notice"))
		output := w.Bazel(harness.NVCC13).Build(t, "--remote_download_outputs=all", targets).Output
		harness.ExpectEqual(t, "notices for "+targets, strings.Count(output, "Make rules_fatbin override the module rules_cuda"), 1)
	}
}
