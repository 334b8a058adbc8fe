package devicelink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var (
	// allocation matches operator new and operator delete, with and without brackets.
	allocation = regexp.MustCompile(`^_Z(nw|na|dl|da)`)
	// reserved matches what only a compiler or its libraries may define: names that start with two underscores, or with one
	// and a capital, and the members of std and of such namespaces.
	reserved = regexp.MustCompile(`^(_[_A-Y]|_Z(T[VIS])?(N[rVKRO]*)?(S[tabsiod]|[0-9]+__))`)
	// ofTheDeviceRuntime matches the functions of the CUDA runtime, and those that a launch from a kernel becomes.
	ofTheDeviceRuntime = regexp.MustCompile(`^_*cuda[A-Z]`)
)

// cLibrary has the functions of ISO C and POSIX that inline code of the standard libraries, or a compiler's own, may leave a call to.
var cLibrary = strings.Fields(`
	abort aligned_alloc atexit atof atoi atol atoll bcmp bsearch calloc clock_gettime close exit fclose fflush fgets fopen fprintf
	fputc fputs fread fscanf fwrite getenv isalnum isalpha isdigit islower isspace isupper longjmp memchr memcmp memcpy memmove memset
	mmap munmap nanosleep open perror posix_memalign putc putchar puts qsort quick_exit raise rand read realloc scanf sched_yield
	setjmp sleep snprintf sprintf srand sscanf strcat strchr strcmp strcpy strdup strerror strlen strncat strncmp strncpy strnlen
	strrchr strstr strtod strtof strtol strtoll strtoul strtoull syscall time tolower toupper usleep vfprintf vsnprintf wcslen
	wmemchr wmemcmp wmemcpy write
	acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin
	fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter
	nexttoward pow remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc`)

func isSystems(symbol string) bool {
	isMaths := slices.Contains(cLibrary, strings.TrimSuffix(symbol, "f")) || slices.Contains(cLibrary, strings.TrimSuffix(symbol, "l"))
	return isMaths || slices.Contains(cLibrary, symbol) || strings.HasPrefix(symbol, "pthread_") || reserved.MatchString(symbol)
}

// adviseAlways returns the advice for a symbol that no target could define, with or without a device link, or "".
func adviseAlways(symbol string) string {
	switch {
	case allocation.MatchString(symbol):
		return "clang defines it for device code in <new>, so add #include <new> to the source that uses new or delete."
	case isSystems(symbol):
		return "It belongs to the host's C or C++ library or compiler, and the GPU has none of those. " +
			"Remove the call, or the option that adds it, such as -D_GLIBCXX_ASSERTIONS."
	}
	return ""
}

// Its name does not show whether a function is for the device, and clang lets the address of a host function through.
const unlessHost = " If it is a host function, device code can neither call it nor take its address."

// adviseUndefined explains a symbol that a device link lacks.
func adviseUndefined(symbol string) string {
	switch advice := adviseAlways(symbol); {
	case ofTheDeviceRuntime.MatchString(symbol):
		return "If it is a function of the CUDA runtime, this toolkit has it only for host code."
	case advice != "":
		return advice
	case strings.HasPrefix(symbol, "_ZL") || strings.Contains(symbol, "_GLOBAL__N_"):
		return "If it is a variable that host code uses too, this is a fault of clang's: " +
			"move a host use of it above the first kernel that uses it, or give it external linkage."
	}
	return "If another library defines it for the device, add that to deps, with rdc = True." + unlessHost
}

var unresolvedCall = regexp.MustCompile(`Unresolved extern function '([^']+)'`)

// AdviseWholeProgram explains ptxas's refusal of a call that the source does not resolve.
func AdviseWholeProgram(messages string) string {
	match := unresolvedCall.FindStringSubmatch(messages)
	if match == nil {
		return ""
	}
	symbol, name := match[1], demangle.Filter(match[1])
	if ofTheDeviceRuntime.MatchString(symbol) {
		return fmt.Sprintf("device code calls the CUDA runtime ('%s'), as a launch from a kernel does. Set rdc = True on this target.", name)
	}
	if advice := adviseAlways(symbol); advice != "" {
		return fmt.Sprintf("the device function '%s' is undefined. %s", name, advice)
	}
	return fmt.Sprintf("the device function '%s' is not defined in the source that calls it. If another source defines it as __device__, "+
		"set rdc = True on this target and on that one.%s", name, unlessHost)
}
