package options

import (
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var routeNames = []string{"host", "both", "macro", "search", "forced", "driver", "device", "ptxas", "fatbinary"}

var files = fstest.MapFS{
	"plain":  {Data: []byte("-DA=1 -Iinc\n")},
	"saved":  {Data: []byte("\ufeff-DA=1\r\n\"-Ia b\"\r\n")},
	"utf16":  {Data: []byte("\xff\xfe-\x00D\x00")},
	"open":   {Data: []byte("-DA='b")},
	"nested": {Data: []byte("-G @plain")},
	"loop":   {Data: []byte("@loop")},
	"ptxas":  {Data: []byte("-v -O1")},
}

// parse takes words with "|" between them, and spells each option as "route:word|word".
func parse(compiler Compiler, origin Origin, text string) (string, error) {
	parser := Parser{Compiler: compiler, ReadFile: func(path string) ([]byte, error) { return fs.ReadFile(files, path) }}
	list, err := parser.Parse(map[Origin][]string{origin: strings.Split(text, "|")})
	var spelled []string
	for _, o := range list {
		spelled = append(spelled, routeNames[o.Route]+":"+strings.Join(o.Words, "|"))
	}
	return strings.Join(append(spelled, parser.Notices...), " "), err
}

func TestRoutes(t *testing.T) {
	const same = "the same"
	for _, c := range []struct {
		origin             Origin
		words, nvcc, clang string
	}{
		{HostCopts, "-ffast-math|-fnever-heard-of|--odd|value", "host:-ffast-math host:-fnever-heard-of host:--odd|value", same},
		{HostCopts, "-std=gnu++20|-mavx2|-fno-rtti|-mllvm|-x|--target|a", "both:-std=gnu++20 both:-mavx2 both:-fno-rtti host:-mllvm|-x both:--target|a", same},
		{HostCopts, "-D|A|-isystem-after|b|-includec.h|-include-pch|d|-I=e", "macro:-DA both:-isystem-after|b forced:-include|c.h host:-include-pch|d search:-I|=e", same},
		{HostCopts, "-Xclang|-internal-isystem|-Xclang|a|-Xclang|-load|-Xclang|b", "both:-Xclang|-internal-isystem|-Xclang|a host:-Xclang|-load|-Xclang|b", same},
		{BazelCopt, "-gsplit-dwarf|-MMD|-MF|a|-g", "host:-g", same},
		{Copts, "-DA=f(1,2)|-U|B|--define-macro=C|--include-path|a b", "macro:-DA=f(1,2) macro:-UB macro:-DC search:-I|a b", same},
		{Copts, "-isystem=a|-isystemb|--pre-include|c.h|-imacros|d.h", "search:-isystem|a search:-isystem|b forced:-include|c.h forced:-imacros|d.h", same},
		{Copts, "-Xcompiler|-Wall,-ffast-math -fPIC", "host:-Wall host:-ffast-math host:-fPIC", same},
		{Copts, "--compiler-options=-fsanitize=address,undefined,-DF=f(1,2)", "host:-fsanitize=address,undefined macro:-DF=f(1,2)", same},
		{Copts, "-Xcompiler=-Wa,-mbig-obj|-Xcompiler=-isystem,a|-Xcompiler|--param a=1", "host:-Wa,-mbig-obj search:-isystem|a host:--param|a=1", same},
		{Copts, "-Xcompiler=-w,-include,a.h|-Xcompiler|-imacros|-Xcompiler|b.h", "host:-w forced:-include|a.h forced:-imacros|b.h", same},
		{Copts, "-Xptxas|-Dx,-v -O1|-Xfatbin=-compress-all|-Xcuda-ptxas|--entry=a,b", "ptxas:-Dx ptxas:-v ptxas:-O1 fatbinary:-compress-all ptxas:--entry=a,b", same},
		{Copts, "-t|4|--threads=2|-t0|-x|cuda|--cuda-include-ptx=all", "", same},
		{Copts, "-time=a", "-time=a in copts has no effect: " + showTimes, same},
		{Copts, "-ffast-math|-O2|-Wall", "driver:-ffast-math driver:-O2 host:-Wall", "driver:-ffast-math driver:-O2 driver:-Wall"},
		{Copts, "-Werror|-Werror=shadow", "host:-Werror host:-Werror=shadow", "driver:-Werror driver:-Werror=shadow"},
		{Copts, "-Werror|all-warnings,reorder", "driver:-Werror|all-warnings,reorder", "driver:-Werror ptxas:--warning-as-error driver:-Werror=reorder"},
		{Copts, "-lineinfo|--extended-lambda|-maxrregcount|32", "driver:-lineinfo driver:--extended-lambda driver:-maxrregcount|32", "device:-gline-directives-only ptxas:-maxrregcount=32"},
		{Copts, "-default-stream|per-thread|--std|c++20", "driver:-default-stream|per-thread driver:--std|c++20", "macro:-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1 driver:-std=c++20"},
		{Copts, "-nvcc_options=ftz=true|-nvcc_options|relaxed-constexpr", "driver:--ftz=true driver:--expt-relaxed-constexpr", "device:-fgpu-flush-denormals-to-zero"},
		{Copts, "-Xarch_host|-DA|-Xarch_sm_80|-c", "both:-Xarch_host|-DA both:-Xarch_sm_80|-c", "driver:-Xarch_host|-DA driver:-Xarch_sm_80|-c"},
		{Copts, "--options-file|plain,saved", "macro:-DA=1 search:-I|inc macro:-DA=1 search:-I|a b", same},
		{Copts, "@nested|-Xptxas=-optf=ptxas", "driver:-G macro:-DA=1 search:-I|inc ptxas:-v ptxas:-O1", "driver:-g driver:--cuda-noopt-device-debug macro:-DA=1 search:-I|inc ptxas:-v ptxas:-O1"},
		{PtxasOpts, "--entry=a,b|-v,-O1|--maxrregcount|24", "ptxas:--entry=a,b ptxas:-v ptxas:-O1 ptxas:--maxrregcount|24", same},
	} {
		if c.clang == same {
			c.clang = c.nvcc
		}
		for compiler, want := range map[Compiler]string{NVCC: c.nvcc, Clang: c.clang} {
			if got, err := parse(compiler, c.origin, c.words); got != want || err != nil {
				t.Errorf("%s, %s:\n got %s, %v\nwant %s", compiler, c.words, got, err, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		compiler    Compiler
		origin      Origin
		words, want string
	}{
		{NVCC, Copts, "-gencode|arch=compute_80,code=sm_80", "copts has -gencode, which the rules do not accept. Use the archs attribute"},
		{Clang, Cxxopts, "--offload-arch=sm_80", "cxxopts has --offload-arch=sm_80, which the rules do not accept. Use the archs attribute"},
		{NVCC, CoptsFlag, "-ewp", "--@rules_fatbin//cuda:copts has -ewp, which the rules do not accept. Use the rdc attribute"},
		{NVCC, Copts, "-r", "Use cuda_device_link"},
		{NVCC, Copts, "--keep", "--output_groups=ptx,cubin"},
		{NVCC, PtxasOpts, "--gpu-name=sm_80", "ptxasopts has --gpu-name=sm_80"},
		{NVCC, HostCopts, "-o|a", "host_copts has -o"},
		{NVCC, Copts, "-G|-Xptxas", "the last option in copts, -Xptxas, needs a value"},
		{NVCC, Copts, "-Xcompiler|-include", "the last option in copts, -include, needs a value"},
		{NVCC, Copts, "-DA,B", "copts has -DA,B, which only nvcc's own driver splits"},
		{Clang, Copts, "--define-macro|A=1,B=2", "Give each macro an option of its own"},
		{NVCC, Copts, "-UA,B", "Give each macro an option of its own"},
		{NVCC, Copts, "-x|c++", "always compile as CUDA"},
		{NVCC, Copts, "-G|a.cu", `"a.cu", which is neither an option nor the value of one`},
		{Clang, Copts, "-Xcudafe|--a", "copts has -Xcudafe, which only nvcc knows. Put it in a select()"},
		{Clang, Copts, "--default-stream=mine", "its value must be one of: legacy, null, per-thread"},
		{Clang, Copts, "-Werror=missing-launch-bounds", "its value must be one of"},
		{NVCC, Copts, "@absent", "List it in additional_compiler_inputs"},
		{NVCC, Copts, "@loop", "includes itself"},
		{NVCC, Copts, "@utf16", "save it as UTF-8"},
		{NVCC, HostCopts, "@open", "the file of options open has a quote that is not closed"},
	} {
		if _, err := parse(c.compiler, c.origin, c.words); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.words, err, c.want)
		}
	}
}

func TestOrderIsThatOfCcLibrary(t *testing.T) {
	lists := map[Origin][]string{
		Copts: {"-Dcopts"}, ToolchainLast: {"-Dlast"}, HostCopts: {"-Dhost"}, BazelCopt: {"-Dbazel"}, Toolchain: {"-Dtoolchain"}, CoptsFlag: {"-Dflag"},
	}
	list, err := (&Parser{Compiler: NVCC}).Parse(lists)
	before, after := list.Around()
	if got := slices.Concat(before.Values(), []string{"TARGET"}, after.Values()); err != nil || strings.Join(got, " ") != "toolchain TARGET bazel host flag copts last" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestForC(t *testing.T) {
	copts := strings.Fields("-DT=int,float -Ia -G -std=c++20 -include a.cuh -fshort-enums -mavx2 -Xcompiler=-fopenmp,-Wreorder,-std=c++20")
	for _, compiler := range []Compiler{NVCC, Clang} {
		list, err := (&Parser{Compiler: compiler}).Parse(map[Origin][]string{Copts: copts, Cxxopts: {"-Dcxx"}, CoptsFlag: {"-Dflag"}, HostCopts: {"-w"}})
		if got := strings.Join(list.ForC().Words(), " "); err != nil || got != "-w -Dflag -DT=int,float -I a -fshort-enums -mavx2 -fopenmp" {
			t.Errorf("%s: got %s, %v", compiler, got, err)
		}
	}
}

func TestForNvlink(t *testing.T) {
	got, err := ForNvlink([]string{"-dlto", "-Xnvlink", "-w,-v", "-L", "dir"})
	if want := []string{"-dlto", "-w", "-v", "-L", "dir"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ForNvlink([]string{"--arch=sm_80"}); err == nil || !strings.Contains(err.Error(), "device_linkopts has --arch=sm_80") {
		t.Errorf("got %v", err)
	}
}

// awkwardValue looks like an option, or holds what a shell or nvcc would split at.
func awkwardValue(random *rand.Rand) string {
	pieces := []string{"-D", "-c", "-Xptxas", "-ffast-math", "-G", "a", " ", "\n", "'", `"`, `\`, "$(x)", "é", "\xff", ","}
	value := ""
	for range 1 + random.IntN(4) {
		value += pieces[random.IntN(len(pieces))]
	}
	return value
}

func TestNoOptionIsPartedFromItsValue(t *testing.T) {
	var withValues []string
	for name, r := range hostTable().exact {
		if (r.form == valued || r.form == joined) && r.route < ignored && name != "-x" {
			withValues = append(withValues, name)
		}
	}
	slices.Sort(withValues)
	alone := []string{"-ffast-math", "-Wall", "-fno-rtti", "-mavx2", "-funknown"}

	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		origin, compiler := []Origin{Toolchain, HostCopts, Copts}[random.IntN(3)], []Compiler{NVCC, Clang}[random.IntN(2)]
		var words, want []string
		for range 1 + random.IntN(6) {
			option, value := []string{alone[random.IntN(len(alone))]}, ""
			if random.IntN(3) > 0 {
				value = "-" + awkwardValue(random)
				option = []string{withValues[random.IntN(len(withValues))], value}
			}
			if origin == Copts && (option[0] == "-Xlinker" || random.IntN(3) == 0 && !strings.ContainsAny(value, ", ")) {
				if strings.ContainsAny(value, ", ") {
					continue
				}
				for _, word := range option {
					words = append(words, "-Xcompiler", word)
				}
			} else {
				words = append(words, option...)
			}
			want = append(want, value)
		}
		list, err := (&Parser{Compiler: compiler}).Parse(map[Origin][]string{origin: words})
		if err != nil || len(list) != len(want) {
			t.Fatalf("%s, %q: got %v, %v", compiler, words, list, err)
		}
		// Whatever a step keeps of the list, each option reads back whole.
		for i, o := range list {
			back := Split(o.Words...)
			if len(back) != 1 || want[i] != "" && back[0].Value != want[i] {
				t.Fatalf("%s, %q: option %d is %q, want the value %q", compiler, words, i, o.Words, want[i])
			}
		}
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		words := []string{awkwardValue(random), "", awkwardValue(random)}
		var shell, response string
		for _, word := range words {
			shell += "'" + strings.ReplaceAll(word, "'", `'\''`) + "'\n"
			response += `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + "\"\r\n"
		}
		fromShell, shellErr := ShellWords(shell)
		fromResponse, responseErr := ResponseFileWords(response)
		if diff := cmp.Diff([][]string{words, words}, [][]string{fromShell, fromResponse}); diff != "" || shellErr != nil || responseErr != nil {
			t.Fatalf("%v, %v (-want +got):\n%s", shellErr, responseErr, diff)
		}
	}
}
