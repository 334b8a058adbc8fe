package options

import "sync"

const (
	rulesChooseFiles = "the rules choose what each step reads and writes"
	debugInfoStays   = "Bazel lets only its own rules add to a .dwp file, so this debug information stays in the program"
)

// hostRows has the options of gcc and clang that take a value in the next word, that device code needs,
// or that have a trait. Every other option stays on the host.
var hostRows = []row{
	{names: "-D", form: joined, route: Macro},
	{names: "-U", form: joined, route: Macro},
	{names: "-I", form: joined, route: Search},
	{names: "-iquote", form: joined, route: Search},
	{names: "-isystem", form: joined, route: Search},
	{names: "-idirafter", form: joined, route: Search},
	{names: "-include", form: joined, route: Forced},
	{names: "--include", form: valued, route: Forced, as: "-include"},
	{names: "-imacros", form: joined, route: Forced},
	{names: "--imacros", form: valued, route: Forced, as: "-imacros"},
	{names: "--define-macro", form: valued, route: Macro, as: "-D"},
	{names: "--undefine-macro", form: valued, route: Macro, as: "-U"},
	{names: "--include-directory", form: valued, route: Search, as: "-I"},

	// Where the headers are, and what is predefined.
	{names: "--sysroot", form: valued, route: BothSides},
	{names: "--gcc-toolchain", form: valued, route: BothSides},
	{names: "--gcc-install-dir --gcc-triple -resource-dir --config -ivfsoverlay -imultilib", form: valued, route: BothSides},
	{names: "-isysroot -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot -isystem-after -stdlib++-isystem -B", form: joined, route: BothSides},
	{names: "-cxx-isystem", form: joined, route: BothSides},
	{names: "-nostdinc -nostdinc++ -pthread", route: BothSides, trait: Parsing},
	{names: "-stdlib=", form: family, route: BothSides, trait: Parsing},
	{names: "-nostdlibinc -nobuiltininc -undef -no-canonical-prefixes -canonical-prefixes --no-default-config", route: BothSides},
	{names: "-Wp, -ffile-prefix-map= -fmacro-prefix-map= -fdebug-prefix-map= -fgnuc-version= --system-header-prefix= --no-system-header-prefix=", form: family, route: BothSides},
	{names: "-Xpreprocessor", form: valued, route: BothSides},

	// The language.
	{names: "-std= --std=", form: family, route: BothSides, trait: Parsing},
	{names: onAndOff("exceptions rtti char8_t sized-deallocation ms-extensions"), route: BothSides, trait: Parsing},
	{names: "-ansi -trigraphs -fpermissive -ffreestanding -fexperimental-library", route: BothSides},
	{names: onAndOff("cxx-exceptions coroutines aligned-allocation operator-names access-control " +
		"gnu-keywords ms-compatibility declspec blocks dollars-in-identifiers delayed-template-parsing " +
		"relaxed-template-template-args elide-constructors"), route: BothSides},
	{names: "-ftemplate-depth -fconstexpr- -fbracket-depth -finput-charset= -fexec-charset= -flax-vector-conversions", form: family, route: BothSides},

	// What a program means where the standard leaves that open. Floating point is not here: device code has options of its own for it.
	{names: onAndOff("wrapv wrapv-pointer trapv strict-overflow strict-aliasing struct-path-tbaa pointer-tbaa strict-enums strict-return " +
		"strict-vtable-pointers strict-float-cast-overflow delete-null-pointer-checks check-new assume-sane-operator-new finite-loops " +
		"merge-all-constants builtin"), route: BothSides},
	{names: "-fno-builtin- -ftrivial-auto-var-init -fstrict-flex-arrays -fzero-init-padding-bits=", form: family, route: BothSides},

	// The ABI. Options for the CPU set macros such as __AVX__, by which libraries align their types.
	{names: "--target -target", form: valued, route: BothSides, trait: Parsing},
	{names: "-m", form: family, route: BothSides},
	{names: onAndOff("signed-char unsigned-char short-enums short-wchar"), route: BothSides, trait: Parsing},
	{names: "-fpack-struct -fno-pack-struct -faligned-new -fno-aligned-new -fnew-alignment -fabi-version= -fclang-abi-compat= -fc++-abi=", form: family, route: BothSides},

	// clang itself sends these to the right side.
	{names: "-Xarch_", form: wrapper, route: BothSides},
	{names: "-Xclang", form: valued},

	{names: "-mllvm --param -Xassembler -Xlinker -Xanalyzer -include-pch -aux-info -wrapper -z -x", form: valued},
	{names: "-Wa, -Wl,", form: family},
	{names: "-W -pedantic --pedantic -fdiagnostics- -fno-diagnostics- -ferror-limit= -fmax-errors= -ftemplate-backtrace-limit=", form: family, trait: Diagnostic},
	{names: "-w " + onAndOff("color-diagnostics caret-diagnostics"), trait: Diagnostic},
	{names: "-g", form: family, trait: Debug},
	{names: "--coverage -coverage -fprofile-arcs -ftest-coverage -fprofile-instr-generate -fcoverage-mapping", trait: Coverage},
	{names: "-fopenmp", form: family},
	{names: "-fsanitize=", form: family},

	{names: "-gsplit-dwarf", form: family, route: ignored, reason: debugInfoStays},
	{names: "-c -MD -MMD -MP", route: ignored, reason: rulesChooseFiles},
	{names: "-MF -MT -MQ", form: joined, route: ignored, reason: rulesChooseFiles},
	{names: "-E -S -M -MM", route: refused, reason: removeIt},
	{names: "-o", form: valued, route: refused, reason: removeIt},
}

var hostTable = sync.OnceValue(func() *table { return newTable(hostRows) })
