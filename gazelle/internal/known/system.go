// Package known holds what Gazelle cannot learn from the tree: the headers of the system and of the CUDA
// toolkit, and the macros that compilers define. They are tables, so that the output is the same on every
// machine, with or without a toolkit.
package known

import "strings"

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

var cxxHeaders = wordSet(`algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat
	charconv chrono cinttypes ciso646 climits clocale cmath codecvt compare complex concepts condition_variable
	coroutine csetjmp csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctgmath ctime cuchar
	cwchar cwctype deque exception execution expected filesystem flat_map flat_set format forward_list fstream
	functional future generator initializer_list iomanip ios iosfwd iostream istream iterator latch limits list
	locale map mdspan memory memory_resource mutex new numbers numeric optional ostream print queue random ranges
	ratio regex scoped_allocator semaphore set shared_mutex source_location span spanstream sstream stack
	stacktrace stdexcept stdfloat stop_token streambuf string string_view strstream syncstream system_error thread
	tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector version`)

// Without their ".h": ISO C, the common part of POSIX, and what comes with the compiler.
var cHeaders = wordSet(`assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal
	stdalign stdarg stdatomic stdbit stdbool stddef stdint stdio stdlib stdnoreturn string tgmath time uchar wchar wctype
	alloca dirent dlfcn fcntl features getopt glob grp libgen malloc netdb poll pthread pwd sched strings syslog
	termios unistd utime
	arm_acle arm_fp16 arm_neon arm_sve cxxabi mm_malloc omp quadmath x86intrin`)

// The rest of POSIX and glibc. Projects take names such as error.h and memory.h without knowing of these.
var obscureHeaders = wordSet(`aio argp byteswap cpio cpuid elf endian err error execinfo fmtmsg fnmatch fts ftw iconv
	ieee754 ifaddrs langinfo libintl link mcheck memory mntent monetary mqueue nl_types paths pty regex resolv search
	semaphore spawn stdio_ext syscall sysexits tar threads ucontext ulimit unwind utmp utmpx values wait wordexp`)

var systemDirectories = wordSet(`sys linux asm asm-generic arpa net netinet netpacket bits gnu sanitizer`)

// Projects use these names for directories of their own, but libstdc++'s headers there have no suffix.
var cxxDirectories = wordSet(`experimental ext parallel tr1`)

// IsSystemHeader reports whether every Linux C++ toolchain provides the header.
func IsSystemHeader(name string) bool {
	if directory, rest, nested := strings.Cut(name, "/"); nested {
		return systemDirectories[directory] || cxxDirectories[directory] && !strings.Contains(rest, ".")
	}
	stem, isC := strings.CutSuffix(name, ".h")
	return cxxHeaders[name] || isC && (cHeaders[stem] || obscureHeaders[stem] || strings.HasSuffix(stem, "mmintrin"))
}

// IsToolkitHeader reports whether the toolkit has a header of that name.
func IsToolkitHeader(name string) bool {
	needs, _ := ToolkitHeader(name)
	return needs != 0
}

// IsObscureHeader reports whether a system header's name, in quotes, more likely means a project's own.
func IsObscureHeader(name string) bool {
	directory, _, nested := strings.Cut(name, "/")
	stem, isC := strings.CutSuffix(name, ".h")
	return isC && obscureHeaders[stem] || nested && directory != "sys"
}
