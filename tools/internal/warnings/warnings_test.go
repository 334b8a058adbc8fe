package warnings

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var samples = []string{
	"a.cu(3): warning #177-D: variable \"x\" was declared but never referenced\n    int x;\n        ^\n\n",
	"Remark: The warnings can be suppressed with \"-diag-suppress <warning-number>\"\n\n",
	"In file included from a.cu:1:\nb.h:2:5: warning: unused variable 'y' [-Wunused-variable]\n    2 | int y; // error: no\n      |     ^\nb.h:1:1: note: here\n",
	"a.cu:9:2: warning: #warning mind [-Wcpp]\n",
	"ptxas warning : Stack size for entry function 'k' cannot be statically determined\n",
}

func TestEveryMessageAppearsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var outputs []Output
		given := map[string]int{}
		for _, side := range []string{"compute_80", "compute_90", "host"} {
			o := Output{Step: "codegen", Side: side}
			for _, i := range random.Perm(len(samples))[:random.IntN(len(samples)+1)] {
				o.Text, given[samples[i]] = o.Text+samples[i], 1
			}
			outputs = append(outputs, o)
		}
		merged := Merge(outputs)
		for _, sample := range samples {
			if strings.Count(merged, sample) != given[sample] {
				t.Fatalf("%q appears %d times in:\n%s\nfrom %q", sample, strings.Count(merged, sample), merged, outputs)
			}
		}
	}
}

func TestMerge(t *testing.T) {
	a, b, used := samples[0], samples[3], "ptxas info    : Used 8 registers\n"
	for _, c := range []struct{ older, newer, want string }{
		{"", "", ""},
		{a, a, a},
		{a + a, a + a, a + a},
		{a, a + b, a + "For sm_90:\n" + b},
		{b + a, a, "For sm_80:\n" + b + "For sm_80, sm_90:\n" + a},
		{a + "1 warning generated when compiling for sm_80.\n", a + "1 warning generated when compiling for sm_90.\n", a + "1 warning generated when compiling for sm_80.\n"},
		{"ptxas compute_80.ptx, line 5; warning : old\n", "ptxas compute_90.ptx, line 7; warning : old\n", "ptxas compute_80.ptx, line 5; warning : old\n"},
		{used, used, "For sm_80:\n" + used + "For sm_90:\n" + used},
		{"what no pattern knows\n", "something else\n", "For sm_80:\nwhat no pattern knows\nFor sm_90:\nsomething else\n"},
	} {
		if got := Merge([]Output{{"step", "sm_80", c.older}, {"step", "sm_90", c.newer}}); got != c.want {
			t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
		}
	}
}
