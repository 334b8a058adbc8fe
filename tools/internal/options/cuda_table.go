package options

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// What to use in place of an option that the rules set.
const (
	useArchs   = "Use the archs attribute, or --@rules_fatbin//cuda:archs."
	useRDC     = "Use the rdc attribute."
	useLTO     = "Use --@rules_fatbin//cuda:lto, or an lto_ arch in archs."
	useModule  = "Use cuda_module, whose kind attribute chooses the file."
	useDlink   = "Use cuda_device_link."
	removeIt   = "Remove it: " + rulesChooseFiles + "."
	noObject   = "Remove it: with it nvcc writes no object that a program can use."
	noTiles    = "Remove it: the rules cannot build tile kernels."
	useOutputs = "Remove it, and build with --output_groups=ptx,cubin,sass,resources to get those files. " +
		"For a cuda_binary or cuda_test, build the target NAME.cuda."
)

// Why an option is ignored.
const (
	forLinker  = "it is for the link, and a compile ignores it; use linkopts or deps"
	otherHosts = "it is for Windows, or for 32-bit hosts"
	ownActions = "each arch is an action, and Bazel runs actions in parallel"
	showTimes  = "the steps run as separate actions; --features=cuda_verbose prints each command and its time"
)

// The names of the options whose value holds other options.
const (
	hostOptions      = "--compiler-options"
	ptxasOptions     = "--ptxas-options"
	fatbinaryOptions = "--fatbin-options"
	optionsFile      = "--options-file"
	// xlaOptions is how BUILD files for XLA and TensorFlow write one of nvcc's options, without its dashes.
	xlaOptions = "-nvcc_options"
)

// StaticStubs names nvcc's option that says whether each source has its own stub for an instance of a kernel template.
const StaticStubs = "--static-global-template-stub"

// clangNeedsNothing is for what clang does without being asked, and for warnings that it does not have.
var clangNeedsNothing = always(spelling{})

var werrorKinds = map[string]spelling{
	"all-warnings":               {both: "-Werror", ptxas: "--warning-as-error"},
	"cross-execution-space-call": {},
	"deprecated-declarations":    {both: "-Werror=deprecated-declarations"},
	"reorder":                    {both: "-Werror=reorder"},
}

// isWerrorKinds tells nvcc's -Werror from the host compiler's.
func isWerrorKinds(value string) bool {
	onlyNVCC := []string{"default-stream-launch", "ext-lambda-captures-this", "missing-launch-bounds"}
	return !slices.ContainsFunc(strings.Split(value, ","), func(kind string) bool {
		_, known := werrorKinds[kind]
		return !known && !slices.Contains(onlyNVCC, kind)
	})
}

func isNumber(value string) bool {
	_, err := strconv.Atoi(strings.TrimPrefix(value, "="))
	return err == nil || value == ""
}

func isCUDA(language string) bool { return language == "cu" || language == "cuda" }

// cudaRows has every option of `nvcc --help`, and those of clang's that concern the rules. A list for the CUDA
// compiler is looked up here first, and then in hostRows. What neither has goes to the compiler as it is.
var cudaRows = []row{
	{names: "--include-path", form: valued, route: Search, as: "-I"},
	{names: "--system-include", form: valued, route: Search, as: "-isystem"},
	{names: "--pre-include", form: valued, route: Forced, as: "-include"},

	{names: hostOptions + " -Xcompiler", form: valued},
	{names: ptxasOptions + " -Xptxas -Xcuda-ptxas", form: valued},
	{names: fatbinaryOptions + " -Xfatbin -Xcuda-fatbinary", form: valued},
	{names: optionsFile + " -optf", form: valued},
	{names: xlaOptions, form: valued},

	// The host side.
	{names: "--debug -g", route: Driver, trait: Debug, clang: always(spelling{both: "-g"})},
	{names: "--optimize -O", form: valued, route: Driver, clang: always(spelling{host: "-O%s"})},
	{names: "--profile -pg", route: Driver, clang: always(spelling{host: "-pg"})},
	{names: "--allow-unsupported-compiler -allow-unsupported-compiler", route: Driver, clang: clangNeedsNothing},

	// The language.
	{names: "--std -std", form: valued, route: Driver, clang: always(spelling{both: "-std=%s"})},
	{names: "--no-exceptions -noeh", route: Driver, clang: always(spelling{both: "-fno-exceptions"})},
	{names: "--ftemplate-depth -ftemplate-depth", form: valued, route: Driver, clang: always(spelling{both: "-ftemplate-depth=%s"})},
	{names: "--frandom-seed -frandom-seed", form: valued, route: Driver, clang: always(spelling{both: "-frandom-seed=%s"})},
	{names: "--default-stream -default-stream", form: valued, route: Driver, clang: map[string]spelling{
		"legacy": {}, "null": {}, "per-thread": {both: "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"},
	}},
	{names: "--extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda", route: Driver, clang: clangNeedsNothing},
	{names: "--expt-relaxed-constexpr -expt-relaxed-constexpr", route: Driver, clang: clangNeedsNothing},
	{names: "--keep-device-functions -keep-device-functions", route: Driver, clang: clangNeedsNothing},
	{names: "--no-host-device-initializer-list -nohdinitlist", route: Driver},
	{names: "--no-host-device-move-forward -nohdmoveforward", route: Driver},
	{names: StaticStubs + " -static-global-template-stub", form: valued, route: Driver, clang: map[string]spelling{"false": {builder: true}, "true": {builder: true}}},
	{names: "--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility", form: valued, route: Driver, clang: map[string]spelling{"false": {}}},
	{names: "--restrict -restrict", route: Driver},

	// Device code.
	{names: "--device-debug -G", route: Driver, clang: always(spelling{both: "-g --cuda-noopt-device-debug"})},
	{names: "--generate-line-info -lineinfo", route: Driver, clang: always(spelling{device: "-gline-directives-only"})},
	{names: "--use_fast_math -use_fast_math", route: Driver, clang: always(spelling{
		both: "-fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals", device: "-fapprox-func",
	})},
	{names: "--ftz -ftz", form: valued, route: Driver, clang: map[string]spelling{
		"true": {device: "-fgpu-flush-denormals-to-zero"}, "false": {device: "-fno-gpu-flush-denormals-to-zero"},
	}},
	{names: "--fmad -fmad", form: valued, route: Driver, clang: map[string]spelling{
		"true": {device: "-ffp-contract=fast"}, "false": {device: "-ffp-contract=off"},
	}},
	{names: "--prec-div -prec-div", form: valued, route: Driver},
	{names: "--prec-sqrt -prec-sqrt", form: valued, route: Driver},
	{names: "--maxrregcount -maxrregcount", form: valued, route: Driver, clang: always(spelling{ptxas: "-maxrregcount=%s"})},
	{names: "--entries -e", form: valued, route: Driver, clang: always(spelling{ptxas: "--entry=%s"})},
	{names: "--split-compile -split-compile", form: valued, route: Driver, clang: always(spelling{ptxas: "--split-compile=%s"})},
	{names: "--device-stack-protector -device-stack-protector", form: valued, route: Driver, clang: always(spelling{ptxas: "--device-stack-protector=%s"})},
	{names: "--sanitize -sanitize --fdevice-sanitize -fdevice-sanitize", form: valued, route: Driver, clang: always(spelling{ptxas: "--sanitize=%s"})},
	{names: "--compress-mode -compress-mode", form: valued, route: Driver, clang: always(spelling{fatbinary: "--compress-mode=%s"})},
	{names: "--no-compress -no-compress", route: Driver, clang: always(spelling{fatbinary: "--compress=false"})},
	{names: "--dopt -dopt", form: valued, route: Driver},
	{names: "--Ofast-compile -Ofc", form: valued, route: Driver},
	{names: "--jump-table-density -jtd", form: valued, route: Driver},
	{names: "--split-compile-extended -split-compile-extended", form: valued, route: Driver},
	{names: "--extra-device-vectorization -extra-device-vectorization", route: Driver},
	{names: "--gen-opt-lto -gen-opt-lto", route: Driver},
	{names: "--skip-ptx-semantics-check -skip-ptx-semantics-check", route: Driver},
	{names: "--source-in-ptx -src-in-ptx", route: Driver},
	{names: "-Xcicc", form: valued, route: Driver},
	{names: "-Xcudafe", form: valued, route: Driver},

	// Messages.
	{names: "--Werror -Werror", form: valued, route: Driver, accepts: isWerrorKinds, clang: werrorKinds},
	{names: "--disable-warnings -w", route: Driver, clang: always(spelling{both: "-w", ptxas: "--disable-warnings"})},
	{names: "--resource-usage -res-usage", route: Driver, clang: always(spelling{ptxas: "-v"})},
	{names: "--optimization-info -opt-info", form: valued, route: Driver, clang: map[string]spelling{"inline": {device: "-Rpass=inline"}}},
	{names: "--ftemplate-backtrace-limit -ftemplate-backtrace-limit", form: valued, route: Driver, clang: always(spelling{both: "-ftemplate-backtrace-limit=%s"})},
	{names: "--brief-diagnostics -brief-diag", form: valued, route: Driver, clang: map[string]spelling{
		"true": {both: "-fno-caret-diagnostics"}, "false": {both: "-fcaret-diagnostics"},
	}},
	{names: "--Wreorder -Wreorder", route: Driver, clang: always(spelling{both: "-Wreorder"})},
	{names: "--Wno-deprecated-declarations -Wno-deprecated-declarations", route: Driver, clang: always(spelling{both: "-Wno-deprecated-declarations"})},
	{names: "--Wno-deprecated-gpu-targets -Wno-deprecated-gpu-targets", route: Driver, clang: clangNeedsNothing},
	{names: "--Wdefault-stream-launch -Wdefault-stream-launch", route: Driver, clang: clangNeedsNothing},
	{names: "--Wmissing-launch-bounds -Wmissing-launch-bounds", route: Driver, clang: clangNeedsNothing},
	{names: "--Wext-lambda-captures-this -Wext-lambda-captures-this", route: Driver, clang: clangNeedsNothing},
	{names: "--display-error-number -err-no", route: Driver, clang: clangNeedsNothing},
	{names: "--no-display-error-number -no-err-no", route: Driver, clang: clangNeedsNothing},
	{names: "--diag-error -diag-error", form: valued, route: Driver},
	{names: "--diag-suppress -diag-suppress", form: valued, route: Driver},
	{names: "--diag-warn -diag-warn", form: valued, route: Driver},

	{names: "--verbose -v --verbose2 -v2", route: ignored, reason: showTimes, notice: true},
	{names: "--time -time", form: valued, route: ignored, reason: showTimes, notice: true},
	{names: "--fdevice-time-trace -fdevice-time-trace", form: valued, route: ignored, reason: "build with --output_groups=time_trace to get the trace", notice: true},
	{names: "--library --library-path --archiver-binary -arbin --archive-options -Xarchive", form: valued, route: ignored, reason: forLinker, notice: true},
	{names: "-l -L", form: joined, route: ignored, reason: forLinker, notice: true},
	{names: "--shared -shared --no-device-link -nodlink --augment-host-linker-script -aug-hls", route: ignored, reason: forLinker, notice: true},
	{names: "--cudadevrt -cudadevrt", form: valued, route: ignored, reason: "a device link takes the device runtime when its code calls it"},
	{names: "--relocatable-ptx -reloc-ptx", route: ignored, reason: "a program always holds the PTX that its archs name"},
	{names: "--threads", form: valued, route: ignored, reason: ownActions},
	{names: "-t", form: joined, route: ignored, reason: ownActions, accepts: isNumber},
	{names: "--jobserver -jobserver", route: ignored, reason: ownActions},
	{names: "--x -x", form: valued, route: ignored, reason: "C++ sources always compile as CUDA", accepts: isCUDA},
	{names: "--machine -m", form: valued, route: ignored, reason: "code is always 64-bit"},
	{names: "--m64 -m64", route: ignored, reason: "code is always 64-bit"},
	{names: "--forward-unknown-to-host-compiler -forward-unknown-to-host-compiler --forward-unknown-to-host-linker -forward-unknown-to-host-linker " +
		"--forward-unknown-opts -forward-unknown-opts", route: ignored, reason: "unknown options always go to the host compiler"},
	{names: "--objdir-as-tempdir -objtemp --dont-use-profile -noprof --generate-dependency-targets -MP", route: ignored, reason: rulesChooseFiles},
	{names: "--libdevice-directory -ldir --target-directory -target-dir --dependency-target-name -MT --run-args -run-args", form: valued, route: ignored, reason: rulesChooseFiles},
	{names: "--use-local-env -use-local-env --force-cl-env-setup -force-cl-env-setup --no-align-double", route: ignored, reason: otherHosts},
	{names: "--input-drive-prefix -idp --dependency-drive-prefix -ddp --drive-prefix -dp", form: valued, route: ignored, reason: otherHosts},
	// compile/options.bzl has read these, since they decide which actions exist.
	{names: "--cuda-include-ptx --no-cuda-include-ptx", form: valued, route: ignored, reason: "the rules carry it out, as they do include_ptx"},

	{names: "--generate-code -gencode --gpu-architecture -arch --gpu-code -code --gpu-name --offload-arch --no-offload-arch --cuda-gpu-arch --no-cuda-gpu-arch",
		form: valued, route: refused, reason: useArchs},
	{names: "--relocatable-device-code -rdc", form: valued, route: refused, reason: useRDC},
	{names: "--device-c -dc --device-w -dw --compile-only -fgpu-rdc -fno-gpu-rdc -fcuda-rdc -fno-cuda-rdc --extensible-whole-program -ewp", route: refused, reason: useRDC},
	{names: "--dlink-time-opt -dlto --lto -lto --ltoir -ltoir", route: refused, reason: useLTO},
	{names: "-foffload-lto", form: family, route: refused, reason: useLTO},
	{names: "--ptx -ptx --cubin -cubin --fatbin -fatbin --optix-ir -optix-ir --cuda-device-only --offload-device-only", route: refused, reason: useModule},
	{names: "--device-link -dlink --relocatable-link --host-relocatable-link -r", route: refused, reason: useDlink},
	{names: "--compile -c --preprocess -E -S --cuda -cuda --lib -lib --run -run --link -link --dryrun -dryrun -### --cuda-host-only --offload-host-only -fsyntax-only -emit-llvm " +
		"--generate-dependencies -M --generate-nonsystem-dependencies -MM --generate-dependencies-with-compile -MD " +
		"--generate-nonsystem-dependencies-with-compile -MMD", route: refused, reason: removeIt},
	{names: "--output-file -o --output-directory -odir --dependency-output -MF", form: valued, route: refused, reason: removeIt},
	{names: "--keep -keep --save-temps -save-temps", route: refused, reason: useOutputs},
	{names: "--keep-dir -keep-dir", form: valued, route: refused, reason: useOutputs},
	{names: "--save-temps= -save-temps=", form: family, route: refused, reason: useOutputs},
	{names: "--fdevice-syntax-only -fdevice-syntax-only --compile-as-tools-patch -astoolspatch --clean-targets -clean " +
		"--list-gpu-code -code-ls --list-gpu-arch -arch-ls --help -h --version -V", route: refused, reason: noObject},
	{names: "--host-linker-script -hls --qpp-config -qpp-config", form: valued, route: refused, reason: noObject},
	{names: "--enable-tile -enable-tile --tile-only -tile-only --tilebc -tilebc --tilecubin -tilecubin --tilefatbin -tilefatbin", route: refused, reason: noTiles},
	{names: "--tileiras-options -Xtileiras", form: valued, route: refused, reason: noTiles},
	{names: "--nvlink-options -Xnvlink", form: valued, route: refused, reason: "Use device_linkopts, which reach every device link that holds this target."},
	{names: "--linker-options -Xlinker", form: valued, route: refused, reason: "Use linkopts."},
	{names: "--compiler-bindir -ccbin", form: valued, route: refused,
		reason: "nvcc uses the registered C++ toolchain; select another with --extra_toolchains or --repo_env=CC."},
	{names: "--cuda-path", form: valued, route: refused, reason: "Use CUDA_PATH, or the toolkit_path of cuda.toolkit."},
	{names: "--cudart -cudart", form: valued, route: refused, reason: "Use --@rules_fatbin//cuda:runtime."},
	{names: "--offload-new-driver --no-offload-new-driver", route: refused, reason: "Use --@rules_fatbin//cuda:clang_offload_driver."},
}

// toolRows has what the rules set for ptxas and nvlink.
var toolRows = []row{
	{names: "--gpu-name --gpu-architecture --arch -arch -gencode", form: valued, route: refused, reason: useArchs},
	{names: "--compile-only -c", route: refused, reason: useRDC},
	{names: "--output-file -o --register-link-binaries", form: valued, route: refused, reason: removeIt},
	{names: optionsFile + " -optf", form: valued},
}

var (
	cudaTable = sync.OnceValue(func() *table { return newTable(cudaRows) })
	toolTable = sync.OnceValue(func() *table { return newTable(toolRows) })
)
