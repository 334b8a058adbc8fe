package recorder

import (
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
)

func image(kind cuobjdump.Kind, arch string, names ...string) cuobjdump.Image {
	defined := map[string]bool{}
	for _, name := range names {
		defined[name] = true
	}
	return cuobjdump.Image{Kind: kind, Arch: arch, Defined: defined}
}

// sound has a whole-program module and a device link, each with sm_80 and compute_80.
func sound() *Recording {
	return &Recording{
		Modules: []*Module{
			{
				ID: 1, Version: 1, Ended: true, Symbols: []Symbol{{Kind: Kernel, Name: "k"}},
				Images: []cuobjdump.Image{image(cuobjdump.Cubin, "80", "k"), image(cuobjdump.PTX, "80", "k")},
			},
			{
				ID: 2, Version: 2, Ended: true, Symbols: []Symbol{{Kind: Variable, Name: "v"}},
				Images:    []cuobjdump.Image{image(cuobjdump.Cubin, "80", "v")},
				Prelinked: [][]cuobjdump.Image{nil, {image(cuobjdump.Cubin, "80", "v"), image(cuobjdump.PTX, "80", "v")}},
			},
		},
		Launches: []Launch{{Module: 1, Name: "k"}},
	}
}

func TestCheckFindsEachFault(t *testing.T) {
	if err := sound().Check("sm_80", "compute_80"); err != nil {
		t.Fatal(err)
	}
	for want, damage := range map[string]func(*Recording){
		"kernel k is not defined in sm_80":         func(r *Recording) { clear(r.Modules[0].Images[0].Defined) },
		"kernel k is not defined in compute_80":    func(r *Recording) { clear(r.Modules[0].Images[1].Defined) },
		"variable v is not defined in sm_80":       func(r *Recording) { clear(r.Modules[1].Images[0].Defined) },
		"variable v is not defined in compute_80":  func(r *Recording) { clear(r.Modules[1].Prelinked[1][1].Defined) },
		"v is in no relocatable compute_80 image":  func(r *Recording) { r.Modules[1].Prelinked = nil },
		"module 1 has no compute_80 image":         func(r *Recording) { r.Modules[0].Images = r.Modules[0].Images[:1] },
		"module 2 has no sm_80 image":              func(r *Recording) { r.Modules[1].Images = nil },
		"kernel k has no image at all":             func(r *Recording) { r.Modules[0].Images = nil },
		"__cudaRegisterFatBinaryEnd was not":       func(r *Recording) { r.Modules[0].Ended = false },
		"launch 1 is of a kernel that is not":      func(r *Recording) { r.Launches[0] = Launch{} },
		"cudaGetSymbolSize was given a symbol":     func(r *Recording) { r.Uses = []Use{{Call: "cudaGetSymbolSize"}} },
		"no name was checked":                      func(r *Recording) { *r = Recording{} },
		"module 3, which is not loaded":            func(r *Recording) { r.apply(event{Event: "symbol", Module: 3}) },
		"module 1 after __cudaRegisterFatBinaryEn": func(r *Recording) { r.apply(event{Event: "symbol", Module: 1}) },
		"unregister call for module 1": func(r *Recording) {
			r.apply(event{Event: "unregister", Module: 1})
			r.apply(event{Event: "unregister", Module: 1})
		},
	} {
		r := sound()
		damage(r)
		if err := r.Check("sm_80", "compute_80"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check() = %v, want %q", err, want)
		}
	}
}
