package backend

import (
	"debug/elf"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// KeepOwnStubs makes a host object launch its own copy of each kernel that other objects may define too.
//
// The runtime knows a kernel by the address of its stub. A linker keeps one stub for each instance of a template, and
// with it one source's device code, whatever archs and macros the others had. nvcc 13 makes such stubs static, which breaks an
// explicit instantiation in another source. Here the object's own uses get a private name, and the public one stays for the others.
//
// A device link keeps one copy of each kernel, so its sources share the private name. Only other binaries cannot see it.
func (h HostCompile) KeepOwnStubs(e *elfobj.Editor, stubs []elfobj.Symbol) {
	suffix := ".own" + h.Unit.ID()
	if h.Step.GetRelocatable() {
		suffix = ".own"
	}
	for _, stub := range stubs {
		isOwnAlready := h.Step.GetRelocatable() && elf.ST_VISIBILITY(stub.Other) == elf.STV_HIDDEN
		if elf.ST_BIND(stub.Info) == elf.STB_WEAK && !isOwnAlready && !h.Step.GetSharesStubs() {
			e.Privatize(stub, stub.Name+suffix)
		}
	}
}
