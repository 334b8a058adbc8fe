package clang

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// e2e/differential holds these rules against clang itself. This tries them on every mix of what they tell apart.
func TestDoubtfulFunctions(t *testing.T) {
	const declarations = `@host_variable = external dso_local addrspace(1) global i32, align 4
@shared = external dso_local addrspace(3) global [0 x i32], align 4
@defined = linkonce_odr addrspace(4) externally_initialized constant i8 1, comdat
@threadIdx = extern_weak addrspace(1) global %struct.T
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @vprintf(ptr, ptr)
declare void @llvm.instrprof.increment(ptr, i64, i32, i32)
`
	names := []string{"host_variable", "__cxa_throw", "shared", "defined", "threadIdx", "vprintf", "host_variable2"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		whole, want := probe{ir: declarations}, []string(nil)
		for i := range 5 {
			function, used := fmt.Sprint("_Z1f", i), random.IntN(len(names))
			isCounted, isMapped := random.IntN(4) > 0, random.IntN(4) > 0
			whole.ir += fmt.Sprintf("define internal void @%s() comdat {\n  call void @%s()\n", function, names[used])
			if isCounted {
				whole.ir += "  call void @llvm.instrprof.increment(ptr @__profn_x, i64 0, i32 1, i32 0)\n"
			}
			whole.ir += "}\n"
			if isMapped {
				whole.printed += []string{"", "probe.cu:", "probe.cu;"}[random.IntN(3)] + function + ":\n  File 0, 1:1 -> 2:2 = #0\n"
			}
			if used < 2 || isCounted && !isMapped {
				want = append(want, function)
			}
		}
		if got := doubtfulFunctions(whole); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q, from\n%s%s", got, want, whole.ir, whole.printed)
		}
	}
}
