package known

import (
	"regexp"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
)

var (
	one          = cond.Macro{Defined: true, Text: "1"}
	unknownValue = cond.Macro{Defined: true, Text: cond.UnknownValue}
	unknown      = cond.Macro{Doubt: cond.Unknown}
)

// CUDAMacros are the macros that differ between a CUDA compile and a plain one.
var CUDAMacros = map[string]cond.Macro{
	"__CUDACC__":           one,
	"__NVCC__":             one,
	"__CUDA_ARCH__":        {Doubt: cond.PerPass},
	"__CUDA_ARCH_LIST__":   unknownValue,
	"__CUDACC_VER_MAJOR__": unknownValue,
	"__CUDACC_VER_MINOR__": unknownValue,
	"__CUDACC_RDC__":       {Doubt: cond.OnRDC},
	"__CUDA__":             unknown,
}

// CPlusPlus is the value of __cplusplus outside C sources. The standard is a build flag.
var CPlusPlus = unknownValue

var linuxMacros = map[string]cond.Macro{
	"__linux__": one, "__linux": one, "linux": one, "__gnu_linux__": one, "__unix__": one, "__unix": one, "unix": one,
	"__ELF__": one, "__LP64__": one, "_LP64": one, "__STDC__": one, "__GNUC__": unknownValue,
}

// Macros of the compiler, the processor, the compilation mode, and of headers that are not scanned.
var unknownMacros = regexp.MustCompile(`^(__(GNU|GLIBC|clang|cpp_|STDC|has_|x86_64|amd64|aarch64|ARM_|SSE|AVX|FMA|BYTE_ORDER|` +
	`ORDER_|SIZEOF_|WORDSIZE|EXCEPTIONS|OPTIMIZE|CUDA_ARCH_|CUDACC_(VER|EXT|REL))|_GLIBCXX|_LIBCPP|_POSIX_|_GNU_SOURCE$|` +
	`NDEBUG$|(CUDA|CUDART|CUBLAS|CUDNN|CUFFT|CUSPARSE|CUSOLVER|NCCL|NPP|THRUST|CUB|CCCL)_(VER|MAJOR|MINOR)|U?(INT|LONG)\d*_MAX$)`)

// Macro returns the state of a name that neither the tree nor a directive defines. The target is Linux.
func Macro(name string) cond.Macro {
	if m, ok := linuxMacros[name]; ok {
		return m
	}
	if _, cudaOnly := CUDAMacros[name]; !cudaOnly && unknownMacros.MatchString(name) {
		return unknown
	}
	return cond.Macro{}
}
