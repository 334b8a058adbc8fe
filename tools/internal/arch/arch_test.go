package arch

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseFrontEnd(t *testing.T) {
	got, err := ParseFrontEnd("compute_80:sm_80,sm_86,compute_80,lto_80")
	if diff := cmp.Diff(FrontEnd{"compute_80", []string{"sm_80", "sm_86"}, true, true}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for _, spec := range []string{"sm_80", "compute_80:", "compute_80:compute_90", "compute_80:lto_90"} {
		if _, err := ParseFrontEnd(spec); err == nil {
			t.Errorf("%q was accepted", spec)
		}
	}
}

func TestListIsNumericAndHasNoRepeats(t *testing.T) {
	fronts := []FrontEnd{{Virtual: "compute_100f"}, {Virtual: "compute_90a"}, {Virtual: "compute_90"}, {Virtual: "compute_75"}}
	if got := List(fronts); got != "750,900,1000" {
		t.Errorf("List = %s", got)
	}
}
