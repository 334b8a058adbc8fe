"""The features that the rules read themselves. docs/flags.md describes them for users."""

visibility("//cuda/...")

# Each stands for a value of `archs`, when that flag is unset.
ARCH_ALL = "arch_all"
ARCH_ALL_MAJOR = "arch_all_major"
ARCH_NATIVE = "arch_native"

# Gives the host linker a script that puts device code behind all else.
DEVICE_CODE_LAST = "cuda_device_code_last"

# Builds device code for a debugger, as -G does.
DEVICE_DEBUG = "cuda_device_debug"

# Makes each action record the most memory that it took, for tools/report.
MEASURE_MEMORY = "cuda_measure_memory"

# Lets clang use precompiled headers.
PRECOMPILED_HEADERS = "cuda_precompiled_headers"

# Prints each tool's command line and time.
VERBOSE = "cuda_verbose"

# Checks that the device code defines all that the host side registers.
VERIFY = "cuda_verify"

# Makes it an error, and not a notice, if only some archs lack such a name.
VERIFY_ALL_ARCHS = "cuda_verify_all_archs"

# Lets nvcc try a host compiler that is newer than it knows.
NVCC_ALLOW_UNSUPPORTED_COMPILER = "nvcc_allow_unsupported_compiler"

# Lets host code define __device__ lambdas.
NVCC_EXTENDED_LAMBDA = "nvcc_extended_lambda"

# Lets device code call any constexpr function. rules_cuda has it on. Here it is off, because if such a
# function calls a host function, nvcc drops that path from the kernel and reports nothing.
NVCC_RELAXED_CONSTEXPR = "nvcc_relaxed_constexpr"

# These mean what they do for cc_library.
LAYERING_CHECK = "layering_check"
NO_COPTS_TOKENIZATION = "no_copts_tokenization"
PARSE_HEADERS = "parse_headers"
SYSTEM_INCLUDE_PATHS = "system_include_paths"

_ON_BY_DEFAULT = [NVCC_EXTENDED_LAMBDA, PRECOMPILED_HEADERS, VERIFY]

def is_on(ctx, feature):
    """Returns whether a feature is on for the target."""
    return (feature in ctx.features or feature in _ON_BY_DEFAULT) and feature not in ctx.disabled_features
