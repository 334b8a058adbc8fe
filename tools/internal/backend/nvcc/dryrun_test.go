package nvcc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

func TestHostStandard(t *testing.T) {
	for flags, want := range map[string]string{"-O2": "", "-std=c++0x": "c++11", "-std=c++14 -std=gnu++2a -O2": "c++20", "-std=c11": ""} {
		if got := hostStandard(strings.Fields(flags)); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
}

func TestOnlyNvccsOwnListsKeepTheirCommas(t *testing.T) {
	parser := options.Parser{Compiler: options.NVCC}
	parsed, err := parser.Parse(map[options.Origin][]string{
		options.Copts:     {"-diag-suppress=1,2", "-Xcudafe", "--a --b", "-DA=f(1,2)"},
		options.PtxasOpts: {"--entry=a,b", "-v,-O1"},
	})
	want := []string{"-diag-suppress=1,2", "-Xcudafe", "--a --b", "-Xptxas=--entry=a" + escapeMark + "2cb", "-Xptxas=-v", "-Xptxas=-O1"}
	if got := ownOptions(parsed); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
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

// nvcc prints the options that it passes on as they are, into shell text.
func TestOtherOptionsSurviveTheDryRun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		option := "-fa=" + randomText(random)
		given := protect(option, ",")
		steps, messages, err := parseDryRun("warning: "+given+"\n#$ gcc "+given+` "`+given+"\"\n", "@host")
		if err != nil || len(steps) != 1 || !slices.Equal(steps[0].args, []string{option, option}) || messages != "warning: "+option+"\n" {
			t.Fatalf("%q: got %q, %q, %v", option, steps, messages, err)
		}
	}
}
