package toolkit

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/mirror"
)

// A hermetic is a module that takes nothing of CUDA from the machine, and the mirror that serves it.
type hermetic struct {
	mirror           *mirror.Mirror
	cuda12, cuda13   mirror.Release
	module           string
	decoys           string
	downloaderConfig string
	first, second    *harness.Workspace
}

const hermeticTags = `
cuda.redist_json(version = "13.3.0", urls = ["%s"])
cuda.redist_json(urls = ["%s"], sha256 = "%s")
cuda.redist_json(version = "12.7.0", platforms = ["linux-x86_64", "windows-arm64", "windows-x86_64"])
local = use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", "new_local_repository")
local(name = "clang", path = "%s", build_file_content = 'filegroup(name = "clang", srcs = glob(["**"]), visibility = ["//visibility:public"])')
local(name = "cross_gcc", path = "%s", build_file_content = 'filegroup(name = "files", srcs = glob(["usr/**"]), visibility = ["//visibility:public"])')
local(name = "libcxx", path = "%s/usr/lib/llvm-22", build_file_content = 'filegroup(name = "files", srcs = glob(["include/c++/**", "lib/*.a"]), visibility = ["//visibility:public"])')
`

// TestHermetic shares one mirror and two checkouts among its subtests, since unpacking a toolkit takes seconds.
func TestHermetic(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the mirror and the cross compiler are for an x86-64 host")
	}
	h := newHermetic(t)
	t.Run("download", h.testDownload)
	t.Run("errors", h.testDownloadErrors)
	t.Run("cross", h.testCross)
	t.Run("cc_toolchain", h.testCCToolchain)
	t.Run("reproducible", h.testReproducible)
	t.Run("remote", h.testRemote)
	t.Run("components", h.testComponents)
	t.Run("libraries", h.testLibraries)
	t.Run("programs", h.testPrograms)
	t.Run("shared", h.testSharedRepositories)
	t.Run("pinned", h.testPinnedManifests)
}

func newHermetic(t *testing.T) *hermetic {
	t.Helper()
	h := &hermetic{mirror: mirror.Start(t), decoys: t.TempDir(), first: harness.Shared(t), second: harness.New(t)}
	h.cuda12, h.cuda13 = h.mirror.Repack(t, harness.NVCC12), h.mirror.Repack(t, harness.NVCC13)
	h.mirror.AddSBSA(t, h.cuda12, harness.NVCC12)
	digest := h.mirror.Publish(t, "12.9.1", h.cuda12)

	renamed := maps.Clone(h.cuda13)
	renamed["cccl"] = renamed["cuda_cccl"]
	delete(renamed, "cuda_cccl")
	tampered := renamed["libcurand"]["linux-x86_64"]
	tampered.SHA256 = strings.Repeat("ab", 32)
	renamed["libcurand"] = map[string]mirror.Archive{"linux-x86_64": tampered}
	h.mirror.Publish(t, "13.3.0", renamed)

	h.downloaderConfig = filepath.Join(t.TempDir(), "downloader.cfg")
	writeTestFile(t, h.downloaderConfig, "rewrite developer.download.nvidia.com/compute/(?:cuda|cudnn|nccl|nvidia-driver)/redist/(.*) "+h.mirror.URL("$1")+"\nallow 127.0.0.1\nblock *\n")
	for _, name := range []string{"clang", "clang++", "nvcc", "ptxas"} {
		writeTestFile(t, filepath.Join(h.decoys, name), "#!/bin/sh\necho 'a decoy ran' >&2\nexit 1\n")
	}

	h.module = withPlatforms(h.second.Read(t, "MODULE.bazel"))
	module := h.module + fmt.Sprintf(hermeticTags, h.mirror.URL("gone/redistrib_13.3.0.json"), h.mirror.URL("redistrib_12.9.1.json"),
		digest, selfContainedClang(t), crossGCC(t), harness.Installed(t, "libcxx-22"))
	harness.Exec(t, h.second.Dir, "cp", "-r", h.first.Path("hermetic"), h.first.Path("builder"), h.first.Path(".bazelrc"), ".")
	useModule(t, h.first, module)
	useModule(t, h.second, module)
	return h
}

// bazel has a decoy for each compiler on PATH, and no toolkit or clang in its environment.
func (h *hermetic) bazel(w *harness.Workspace, pair harness.Pair, flags ...string) harness.Bazel {
	path := h.decoys + ":" + os.Getenv("PATH")
	return w.Bazel(pair,
		"--downloader_config="+h.downloaderConfig, "--repository_cache=",
		"--repo_env=PATH="+path, "--action_env=PATH="+path, "--sandbox_add_mount_pair="+filepath.Dir(h.decoys),
		"--repo_env=CUDA_PATH=", "--repo_env=CUDA_CLANG_PATH=", harness.Flag("archs", "sm_80"),
	).With(flags...)
}

var declaredClang = harness.Flag("clang", "@clang")

func withPlatforms(module string) string {
	if strings.Contains(module, `"platforms"`) {
		return module
	}
	return module + "bazel_dep(name = \"platforms\", version = \"1.0.0\")\n"
}

// useModule replaces MODULE.bazel until the test ends.
func useModule(t *testing.T, w *harness.Workspace, module string) {
	t.Helper()
	before := w.Read(t, "MODULE.bazel")
	w.Write(t, "MODULE.bazel", module)
	t.Cleanup(func() { w.Write(t, "MODULE.bazel", before) })
}

func writeTestFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func linkTestFile(t *testing.T, target, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

var neededLibrary = regexp.MustCompile(`(?m)^\s*(\S+) => (/\S+)`)

// selfContainedClang gives a directory with clang and all that it needs but the C library, as LLVM's releases have.
func selfContainedClang(t *testing.T) string {
	t.Helper()
	dir, clang := t.TempDir(), harness.Clang22CUDA13.ClangPath(t)
	linkTestFile(t, clang, filepath.Join(dir, "bin/clang-real"))
	writeTestFile(t, filepath.Join(dir, "bin/clang"), "#!/bin/sh\nLD_LIBRARY_PATH=${0%/*}/../lib exec \"$0-real\" \"$@\"\n")
	resources := strings.TrimSpace(harness.Exec(t, dir, clang, "-print-resource-dir"))
	linkTestFile(t, filepath.Join(resources, "include"), filepath.Join(dir, "lib/clang", filepath.Base(resources), "include"))
	for _, match := range neededLibrary.FindAllStringSubmatch(harness.Exec(t, dir, "ldd", clang), -1) {
		if match[1] != "libc.so.6" && match[1] != "libm.so.6" {
			linkTestFile(t, match[2], filepath.Join(dir, "lib", match[1]))
		}
	}
	return dir
}

// crossGCC gives a directory that is both the cross compiler's prefix and its sysroot.
func crossGCC(t *testing.T) string {
	t.Helper()
	dir, root := t.TempDir(), harness.Installed(t, "gcc-aarch64")
	for _, path := range []string{"usr/aarch64-linux-gnu", "usr/bin", "usr/lib"} {
		harness.Exec(t, dir, "mkdir", "-p", "usr")
		harness.Exec(t, dir, "cp", "-rs", filepath.Join(root, path), path)
	}
	// Some lead to libraries that are not unpacked, such as the sanitizers'.
	harness.Exec(t, dir, "find", "usr", "-xtype", "l", "-delete")
	writeTestFile(t, filepath.Join(dir, "usr/include/only_in_sysroot.h"), "constexpr int kOnlyInSysroot = 1;\n")
	return dir
}
