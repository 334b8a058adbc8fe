package cuobjdump

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func randomName(r *rand.Rand) string {
	const letters = "abcdefXYZ0123456789_$"
	name := []byte{'_'}
	for range 6 + r.IntN(30) {
		name = append(name, letters[r.IntN(len(letters))])
	}
	return string(name)
}

// Lines as cuobjdump prints them, with a place for a name.
var (
	definitions = map[Kind][]string{
		Cubin: {
			"STT_FUNC         STB_GLOBAL STO_ENTRY      %s\n",
			"STT_CUDA_OBJECT  STB_LOCAL  STO_?          %s\n",
		},
		PTX: {
			".visible .entry %s(\n.param .u64 .ptr .align 1 p\n)\n.maxntid 256, 1, 1\n{\nret;\n}\n",
			".entry %s()\n{\nret;\n}\n",
			".weak .func (.param .b32 func_retval0) %s(\n.param .b32 p\n)\n{\nret;\n}\n",
			".global .align 4 .u32 %s = 1;\n",
			".visible .global .attribute(.managed) .align 4 .u32 %s;\n",
			".const .align 4 .b8 %s[16] = {1, 0};\n",
		},
	}
	references = map[Kind][]string{
		Cubin: {"STT_FUNC         STB_GLOBAL STV_DEFAULT  U %s\n"},
		PTX: {
			".extern .global .align 4 .u32 %s;\n",
			".extern .func (.param .b32 func_retval0) %s\n(\n.param .b32 p\n)\n;\n",
			".visible .entry %s\n(\n.param .u64 p\n)\n;\n",
			"ld.global.u32 %%r1, [%s];\n",
		},
	}
)

func TestImagesDefineExactlyWhatTheTextDefines(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var text strings.Builder
		var want []Image
		for range r.IntN(4) {
			i := r.IntN(2)
			image := Image{[]Kind{Cubin, PTX}[i], []string{"80", "90a", "100f"}[r.IntN(3)], map[string]bool{}}
			fmt.Fprintf(&text, "\nFatbin %s code:\n================\narch = sm_%s\nhost = linux\n\n", []string{"elf", "ptx"}[i], image.Arch)
			for range r.IntN(8) {
				name, forms := randomName(r), references[image.Kind]
				if r.IntN(2) == 0 {
					image.Defined[name], forms = true, definitions[image.Kind]
				}
				fmt.Fprintf(&text, forms[r.IntN(len(forms))], name)
			}
			want = append(want, image)
		}
		if diff := cmp.Diff(want, parseImages(text.String())); diff != "" {
			t.Fatalf("(-want +got):\n%s\nin:\n%s", diff, &text)
		}
	}
}

func TestNormalizeRemovesTheIDAndNothingElse(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		id := randomName(r)
		for text, want := range map[string]string{
			fmt.Sprintf("_ZN%d_GLOBAL__N_%s4anonEPi", len(id)+11, id):                            "_ZN_GLOBAL__N_ID4anonEPi",
			fmt.Sprintf("_ZN%d_INTERNAL%s1fEv", len(id)+9, id):                                   "_ZN_INTERNALID1fEv",
			fmt.Sprintf("__nv_static_%d_%s__ZN%d_GLOBAL__N_%s1kEv", len(id), id, len(id)+11, id): "__nv_static_ID__ZN_GLOBAL__N_ID1kEv",
			fmt.Sprintf("_ZL1v__static__%x", r.Uint64()):                                         "_ZL1v__static__ID",
			"_Z6kernel" + id: "_Z6kernel" + id,
			"999_INTERNAL":   "999_INTERNAL",
		} {
			if got := Normalize(text); got != want {
				t.Fatalf("Normalize(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestSASSKeepsEncodingsAndFunctionsOfOneName(t *testing.T) {
	const module = `
Fatbin elf code:
================
arch = sm_80

		Function : _Z1kv
	.headerflags	@"EF_CUDA_SM80"
        /*0000*/                   %s ;     /* 0x000000000000794d */
                                            /* 0x000fea0003800000 */
`
	want := Listing{"sm_80": {
		"_Z1kv":   {"EXIT ; 0x000000000000794d 0x000fea0003800000"},
		"_Z1kv#2": {"NOP ; 0x000000000000794d 0x000fea0003800000"},
	}}
	if diff := cmp.Diff(want, parseSASS(fmt.Sprintf(module+module, "NOP", "EXIT"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
