package gazelle_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// monorepo writes a repository that builds, in the styles in which people write BUILD files. Package i has a
// library that defines f<i>, and may call those before it.
type monorepo struct {
	*rand.Rand
	files files
	// libraries holds, for each package, a label that supplies its header and function.
	libraries []string
	// reaches holds the packages that each library passes on.
	reaches [][]int
}

const macros = `def kernel(name, **kwargs):
    cuda_library(name = name, srcs = [name + ".cu"], hdrs = ["api.h"], **kwargs)

def everything(name, deps = [], visibility = None):
    cuda_library(name = name, srcs = native.glob(["**/*.cu"], exclude = ["main.cu"]), hdrs = native.glob(["*.h"]), deps = deps, visibility = visibility)
`

// libraryStyles each write a target NAME from NAME.cu and api.h, with the attributes REST. The files that a
// style names after "|" are written too; one called ALT.cu defines the same function again.
var libraryStyles = []string{
	`cuda_library(name = "NAME", srcs = ["NAME.cu"], hdrs = ["api.h"], REST)`,
	`cuda_library(name = "NAME", srcs = ["NAME.cu", "private.h"], hdrs = ["api.h"], alwayslink = True, REST) | private.h`,
	`cuda_library(name = "NAME", srcs = glob(["**/*.cu"], exclude = ["main.cu"]), hdrs = glob(["*.h"]), REST) | detail/more.cu`,
	"SRCS = [\"NAME.cu\"]\n" + `cuda_library(name = "NAME", srcs = SRCS + select({"//:a": ["a.cu"], "//conditions:default": []}), hdrs = ["api.h"], REST) | a.cu`,
	`[cuda_library(name = n, srcs = ["%s.cu" % n], hdrs = ["api.h"], REST) for n in ["NAME", "ALT"]] | ALT.cu`,
	`kernel(name = "NAME", REST)`,
	`everything(name = "NAME", REST) | sub/deep/more.cu`,
	`cuda_library(name = "ALT", srcs = ["ALT.cu"], hdrs = ["api.h"], REST)` + "\n" + `cuda_library(name = "NAME", srcs = ["NAME.cu"], hdrs = ["api.h"], REST) | ALT.cu`,
	`cuda_library(name = "a_f32", srcs = ["NAME.cu"], hdrs = ["api.h"], local_defines = ["T=float"], REST)` + "\n" +
		`cuda_library(name = "NAME", srcs = ["NAME.cu"], hdrs = ["api.h"], local_defines = ["T=double"], REST)`,
	`[genrule(name = "gen_" + t, outs = ["k_%s.cu" % t], cmd = "touch $@") for t in ["f32"]]` + "\n" +
		`cuda_library(name = "NAME", srcs = ["NAME.cu", "k_f32.cu"], hdrs = ["api.h"], REST)`,
	`filegroup(name = "files", srcs = ["NAME.cu"])` + "\n" + `cuda_library(name = "NAME", srcs = [":files"], hdrs = ["api.h"], REST)`,
	`cuda_library(name = "real", srcs = ["NAME.cu"], hdrs = ["api.h"], REST)` + "\n" + `alias(name = "NAME", actual = ":real", ` + public + `)`,
	"# gazelle:exclude NAME.cu\n" + `cuda_library(name = "NAME", srcs = ["NAME.cu"], hdrs = ["api.h"], REST)`,
}

var programStyles = []string{
	`cuda_binary(name = "main", srcs = ["main.cu"], REST)`,
	`cuda_test(name = "check", srcs = ["main.cu"], data = glob(["testdata/**"]), REST) | testdata/sample.cu`,
	`[cuda_binary(name = n, srcs = [n + ".cu"], REST) for n in ["main"]]`,
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// user returns code that calls some libraries, and deps that supply them, directly or not, with one to spare.
func (m *monorepo) user() (includes, calls, rest string, reached []int) {
	var deps []string
	for i := range m.libraries {
		if m.IntN(3) == 0 {
			deps, reached = append(deps, fmt.Sprintf("%q", m.libraries[i])), append(reached, m.reaches[i]...)
		}
	}
	for _, i := range reached {
		if m.IntN(4) > 0 {
			includes += pick(m.Rand, fmt.Sprintf("#include \"p%d/api.h\"\n", i), fmt.Sprintf("int f%d();\n", i))
			calls += fmt.Sprintf("f%d(); ", i)
		}
	}
	includes += pick(m.Rand, "", "", "#include <zlib.h>\n", "#include <cub/cub.cuh>\n")
	list := "[" + strings.Join(deps, ", ") + "]"
	return includes, calls, "deps = " + pick(m.Rand, list, list, `select({"//conditions:default": `+list+"})") + ", " + public, reached
}

func (m *monorepo) addPackage(i int) {
	dir := fmt.Sprintf("p%d", i)
	name := pick(m.Rand, dir, "kernels")
	text := `load("//:defs.bzl", "everything", "kernel")` + "\n"
	write := func(style, rest, source string) {
		style, extra, _ := strings.Cut(strings.NewReplacer("NAME", name, "ALT", "a_fake", "REST", rest).Replace(style), " | ")
		if text += style + "\n"; extra != "" {
			m.files[path.Join(dir, extra)] = map[bool]string{true: source}[extra == "a_fake.cu"]
		}
	}
	includes, calls, rest, reached := m.user()
	source := fmt.Sprintf("#include \"api.h\"\n%sint f%d() { %sreturn 0; }\n", includes, i, calls)
	m.files[dir+"/api.h"], m.files[dir+"/"+name+".cu"] = fmt.Sprintf("int f%d();\n", i), source
	write(pick(m.Rand, libraryStyles...), rest, source)
	m.libraries, m.reaches = append(m.libraries, "//"+dir+":"+name), append(m.reaches, append(reached, i))
	if m.IntN(2) == 0 {
		includes, calls, rest, _ = m.user()
		m.files[dir+"/main.cu"] = includes + "int main() { " + calls + "}\n"
		write(pick(m.Rand, programStyles...), rest, "")
	}
	m.files[dir+"/BUILD"] = text
}

// A BUILD file builds the same targets from the same files if its statements are the same, its globs see the
// same files, and no new rule takes one of them. New sources in packages of their own must not change that.
func TestHandWrittenRepositoriesAreNotHarmed(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &monorepo{Rand: rand.New(rand.NewPCG(seed, 0)), files: files{"defs.bzl": macros, "BUILD": `config_setting(name = "a")`}}
			for i := range 8 {
				m.addPackage(i)
			}
			m.files["fresh/fake.cu"] = fmt.Sprintf("int f%d() { return 1; }", m.IntN(8))
			w := newWorkspace(t, m.files)
			before := w.statements()
			output := w.generate()
			w.expect("//fresh srcs fake.cu")
			after := w.statements()
			delete(after, "fresh/BUILD.bazel")
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("(-before +after):\n%s%s", diff, output)
			}
		})
	}
}
