package nvcc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSortOptions(t *testing.T) {
	words := func(text string) []string {
		if text == "" {
			return nil
		}
		return strings.Split(text, "|")
	}
	for _, c := range []struct{ copts, nvcc, preprocess, host string }{
		{"--use_fast_math|-maxrregcount|32", "--use_fast_math|-maxrregcount|32", "", ""},
		{"-DA=f(1,2)|-U|B|--define-macro=C|--include-path|a b", "", "-D|A=f(1,2)|-U|B|-D|C|-I|a b", ""},
		{"-isystem=a|-isystemb|--pre-include|c.h|-iquote|d", "", "-isystem|a|-isystem|b|-include|c.h|-iquote|d", ""},
		{"-Xcompiler|-Wall,-Wextra -fPIC", "", "", "-Wall|-Wextra|-fPIC"},
		{"--compiler-options=-fsanitize=address,undefined,-DF=f(1,2)", "", "", "-fsanitize=address,undefined|-DF=f(1,2)"},
		{"-Xcompiler=-Wa,-mbig-obj|-Xcompiler=-isystem,a|-Xcompiler|--param a=1", "", "", "-Wa,-mbig-obj|-isystem|a|--param|a=1"},
		{"-Xcompiler=-w,-include,a.h|-Xcompiler|-imacros|-Xcompiler|b.h", "", "-include|a.h|-imacros|b.h", "-w"},
		{"-Xptxas|-Dx,-v -O1|-Xcudafe=--a --b", "-Xptxas|-Dx,-v -O1|-Xcudafe=--a --b", "", ""},
		{"-Werror|all-warnings|-Werror=reorder,cross-execution-space-call", "-Werror|all-warnings|-Werror=reorder,cross-execution-space-call", "", ""},
		{"-Werror|-Werror=shadow|-Werror", "", "", "-Werror|-Werror=shadow|-Werror"},
		{"-t|4|--threads=2|-t0|-time=a", "-time=a", "", ""},
	} {
		got, err := sortOptions(words(c.copts))
		if err != nil {
			t.Errorf("%s: %v", c.copts, err)
		}
		want := options{words(c.nvcc), words(c.preprocess), words(c.host)}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(options{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.copts, diff)
		}
	}
}

func TestOptionWithoutItsValue(t *testing.T) {
	for _, option := range []string{"-D", "-I", "--pre-include", "-Xcompiler", "-Xptxas", "-t"} {
		if _, err := sortOptions([]string{"-G", option}); err == nil || !strings.Contains(err.Error(), option+", needs a value") {
			t.Errorf("%s: got %v", option, err)
		}
	}
}

func TestHostStandard(t *testing.T) {
	for flags, want := range map[string]string{"-O2": "", "-std=c++0x": "c++11", "-std=c++14 -std=gnu++2a -O2": "c++20", "-std=c11": ""} {
		if got := hostStandard(strings.Fields(flags)); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func TestPtxasOptions(t *testing.T) {
	got := ptxasOptions([]string{"--entry=a,b", "-v,-O1"})
	if want := []string{"-Xptxas=--entry=a" + escapeMark + "2cb", "-Xptxas=-v", "-Xptxas=-O1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func randomText(random *rand.Rand) string {
	pieces := append(strings.Split("a -x = , ' \" \\ $ ( ) ` ; & | < > * # ~ é \xff 2c", " "), " ", "\t", "\n", escapeMark)
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestMacrosAndDirectoriesGoAroundNvcc(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		option, value := preprocessorOptions[random.IntN(len(preprocessorOptions))], "v"+randomText(random)
		spellings := [][]string{{option.short + value}, {option.short, value}, {option.long, value}, {option.long + "=" + value}}
		copts := spellings[random.IntN(len(spellings))]
		got, err := sortOptions(slices.Concat([]string{"-G"}, copts, []string{"-w"}))
		if err != nil || !slices.Equal(got.preprocess, []string{option.short, value}) || !slices.Equal(got.nvcc, []string{"-G", "-w"}) {
			t.Fatalf("%q: got %q, %v", copts, got, err)
		}
	}
}

// nvcc prints the options that it passes on as they are, into shell text.
func TestOtherOptionsSurviveTheDryRun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		option := "-fa=" + randomText(random)
		sorted, err := sortOptions([]string{option})
		if err != nil {
			t.Fatal(err)
		}
		steps, messages, err := parseDryRun("warning: "+sorted.nvcc[0]+"\n#$ gcc "+sorted.nvcc[0]+` "`+sorted.nvcc[0]+"\"\n", "@host")
		if err != nil || len(steps) != 1 || !slices.Equal(steps[0].args, []string{option, option}) || messages != "warning: "+option+"\n" {
			t.Fatalf("%q: got %q, %q, %v", option, steps, messages, err)
		}
	}
}

func TestEverySpellingOfAForcedIncludeIsSpent(t *testing.T) {
	got := spendForcedIncludes([]string{"-O2", "-include", "a.h", "-includeb.h", "--include=c.h", "-include-pch", "d.pch", "--include-directory=e", "-include"})
	if want := []string{"-imacros", "a.h", "-imacros", "b.h", "-imacros", "c.h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
