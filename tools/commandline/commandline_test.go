package commandline

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestSort(t *testing.T) {
	for command, want := range map[string]Flags{
		"c++ -O3 -DNDEBUG -g -fPIC -flto=auto -MD -MT a.o -MF a.d -o a.o -c -fmacro-prefix-map=/src=": {},
		"c++ -isystem /s -Ia -I b -include c.h -Wall -std=c++20 -Wall -Ofast": {
			IncludeDirs: []string{"a", "b", "/s"}, Forced: []string{"c.h"}, Host: []Option{{"-std=c++20"}, {"-Wall"}, {"-ffast-math"}},
		},
		"c++ -DA=1 -DB -UA -UC -DC=2 -DB=3 -UNDEBUG": {Defines: []string{"C=2", "B=3"}, Host: []Option{{"-UA"}, {"-UNDEBUG"}}},
		"nvcc -forward-unknown-to-host-compiler -ccbin=g++ -O3 -G -x cu -rdc=true -t4 -Xcompiler=-fPIC,-Wall -isystem=/s -fPIC": {
			RDC: true, IncludeDirs: []string{"/s"}, Host: []Option{{"-Wall"}},
		},
		"nvcc -gencode arch=compute_90a,code=sm_90a --generate-code=arch=compute_80,code=[compute_80,sm_80] -dc": {RDC: true, Archs: []string{"80", "90a"}},
		"nvcc --use_fast_math -Xcudafe=--diag_suppress=177 -lineinfo -Xptxas -v --prec-div false -lcuda": {
			CUDA:     []Option{{"--use_fast_math"}, {"-lineinfo"}, {"-Xptxas", "-v"}},
			OnlyNVCC: []Option{{"-Xcudafe=--diag_suppress=177"}, {"--prec-div", "false"}},
		},
		"nvcc -ptx -Xcompiler": {DeviceOnly: true, OnlyNVCC: []Option{{"-Xcompiler"}}},
	} {
		words := strings.Fields(command)
		if diff := cmp.Diff(want, Sort(words[1:], words[0] == "nvcc"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", command, diff)
		}
	}
}
