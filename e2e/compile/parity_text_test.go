package compile

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// awkwardText has what a shell, or nvcc's splitting at commas, would change.
const awkwardText = "a  b,-c,d 'e' \"f\" $(echo g) `echo h` $HOME \\n ; * é"

// No file in the checkout has such a name, since archives and Go modules would refuse it.
const awkwardName = "a b,c 'd' $(e) `f` \"g\""

// writeAwkwardText writes a package whose source asserts, on host and device, that every macro arrived unchanged.
func writeAwkwardText(t *testing.T, w *harness.Workspace) {
	// One word of an attribute, quoted for the tokenizer, for Make variables and for Starlark.
	word := func(text string) string {
		return strconv.Quote("'" + strings.NewReplacer("'", `'\''`, "$", "$$").Replace(text) + "'")
	}
	literal := strconv.Quote(awkwardText)
	w.Write(t, "awkward/BUILD.bazel", fmt.Sprintf(`
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_library")

# Together these pass Linux's limit of 128 KiB on one string, and Bazel's on a command line.
cuda_library(
    name = "long",
    defines = ["LONG_{}_{}=1".format(i, "X" * 200) for i in range(700)] + ["LAST_OF_MANY"],
    includes = ["absent/{}/{}".format(i, "x" * 200) for i in range(100)],
)

cuda_binary(
    name = "a b,c",
    srcs = [%[1]q + ".cu", %[1]q + "/header.h"],
    copts = ["-lineinfo", %[2]s, "-Xcompiler", %[3]s, %[7]s],
    defines = [%[4]s, "PLAIN=f(1, 2)"],
    host_copts = [%[5]s],
    includes = [%[1]q.replace("$", "$$")],
    local_defines = [%[6]s],
    deps = [":long"],
)
`, awkwardName, word("-DIN_COPTS="+literal), word("-DFORWARDED=f(3,4)"), word("IN_DEFINES="+literal), word("-DIN_HOST_COPTS="+literal),
		word("IN_LOCAL_DEFINES="+literal), word("-fmacro-prefix-map=awkward/="+awkwardName+"/")))
	w.Write(t, "awkward/"+awkwardName+"/header.h", `
constexpr bool same(const char* a, const char* b) { return *a == *b && (!*a || same(a + 1, b + 1)); }
constexpr int f(int a, int b) { return 10 * a + b; }
`)
	w.Write(t, "awkward/"+awkwardName+".cu", fmt.Sprintf(`
#include <header.h>
static_assert(same(IN_COPTS, %[1]s), "copts");
static_assert(same(IN_DEFINES, %[1]s), "defines");
static_assert(same(IN_HOST_COPTS, %[1]s), "host_copts");
static_assert(same(IN_LOCAL_DEFINES, %[1]s), "local_defines");
static_assert(same(__FILE__, %[2]q), "an option that nvcc does not know");
static_assert(PLAIN == 12 && FORWARDED == 34 && LAST_OF_MANY, "commas");
__global__ void kernel() {}
int main() { kernel<<<1, 1>>>(); }
`, literal, awkwardName+"/"+awkwardName+".cu"))
}

// nvcc's host side passes through the C++ compiler twice, and Bazel gives --cxxopt to both runs.
func TestHeadersForcedInForEveryTarget(t *testing.T) {
	w := harness.Shared(t)
	t.Cleanup(func() { _ = os.RemoveAll(w.Path("forced")) })
	w.Write(t, "forced/BUILD.bazel", `load("@rules_fatbin//cuda:defs.bzl", "cuda_library")
cuda_library(name = "forced", srcs = ["forced.cu", "once.h"])
`)
	w.Write(t, "forced/once.h", "#pragma once\nstruct Once { int value; };\n")
	w.Write(t, "forced/forced.cu", "__global__ void Kernel(Once* p, std::uint8_t v) { p->value = v; }\n")
	for _, pair := range harness.Compilers {
		bazel := w.Bazel(pair, "--cxxopt=-include", "--cxxopt=cstdint", "--cxxopt=-includeforced/once.h")
		bazel.Build(t, "//forced")
	}
}

func checkAwkwardText(t *testing.T, build *harness.Build) {
	recording := build.Record(t, "//awkward:a b,c")
	harness.ExpectEqual(t, "launches", recording.Launched(), []string{"_Z6kernelv"})
	if err := recording.Check(); err != nil {
		t.Error(err)
	}
}
