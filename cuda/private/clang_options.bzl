"""Respells nvcc's everyday options for clang, which would take several for something else and ignore them.

To clang, -lineinfo is the library "ineinfo", and -use_fast_math is the undefined symbol "se_fast_math".
"""

def _device(*options):
    return [word for option in options for word in ["-Xarch_device", option]]

_FAST_MATH = ["-fgpu-flush-denormals-to-zero", "-fgpu-approx-transcendentals"] + _device("-fapprox-func")

# The spellings of an option, without their dashes, and what it becomes.
_SWITCHES = {name: options for names, options in {
    "G device-debug": ["-g", "--cuda-noopt-device-debug"],
    # clang always allows these.
    "extended-lambda expt-extended-lambda expt-relaxed-constexpr": [],
    "lineinfo generate-line-info": _device("-gline-directives-only"),
    "res-usage resource-usage": ["-Xcuda-ptxas", "-v"],
    "use_fast_math": _FAST_MATH,
}.items() for name in names.split(" ")}

_STREAMS = {"legacy": [], "null": [], "per-thread": ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"]}

_TOOLS = {"Xfatbin": "-Xcuda-fatbinary", "Xptxas": "-Xcuda-ptxas", "ptxas-options": "-Xcuda-ptxas"}
_HOST = ["Xcompiler", "compiler-options"]
_WITH_VALUE = list(_TOOLS) + _HOST + ["default-stream", "maxrregcount"]

# Options of the host compiler's on which both sides must agree. Its other -f options stay off the device, as with nvcc.
_BOTH_SIDES = ("-fchar8_t", "-ffile-prefix-map", "-fmacro-prefix-map", "-fno-exceptions", "-fno-rtti", "-fpack-struct", "-fshort-", "-fsigned-char", "-funsigned-char")

# Options of the host compiler's whose value is the next word.
_SEPARATE_VALUE = ["--param", "--sysroot", "-D", "-I", "-U", "-idirafter", "-imacros", "-include", "-iquote", "-isystem", "-target"]

# clang has nothing like these, and some versions accept them.
_NVCC_ONLY = ["Xcicc", "Xcudafe", "diag-error", "diag-suppress", "diag-warn", "dopt", "src-in-ptx"]

def _split_list(value):
    """Splits at a comma or a space only where another option starts, so "-fsanitize=address,undefined" stays whole."""
    if value.startswith(("-Wa,", "-Wp,")):
        return [value]
    pieces = value.replace(",-", " -").split(" -")
    words = []
    for option in pieces[:1] + ["-" + piece for piece in pieces[1:]]:
        name = option.replace(",", " ").partition(" ")[0]
        words += [name, option[len(name) + 1:]] if name in _SEPARATE_VALUE else [option]
    return [word for word in words if word]

def _split_words(value):
    return [word for word in value.replace(",", " ").split(" ") if word]

def for_clang(options):
    """Respells options.

    Args:
      options: A list of words, in either compiler's spelling.

    Returns:
      The options for clang, those to add to `host_copts`, and an error or None.
    """
    copts, host, pending, previous = [], [], None, ""
    for option in options:
        # The word after one of clang's -X options is not clang's own.
        is_value = previous.startswith("-X") and "=" not in previous
        name, has_value, value = option.lstrip("-").partition("=") if option.startswith("-") and not is_value else ("", "", "")
        previous = "" if is_value or pending else option
        if pending:
            name, has_value, value, pending = pending, True, option, None
        if name in _NVCC_ONLY:
            return [], [], ("copts has {}, which only nvcc knows. " +
                            "Put it in a select() on @rules_fatbin//cuda:compiler_is_nvcc.").format(option)
        elif name in _SWITCHES and not has_value:
            copts += _SWITCHES[name]
        elif name not in _WITH_VALUE:
            copts.append(option)
        elif not has_value:
            pending = name
        elif name in _HOST:
            for each in _split_list(value):
                if each.startswith("-f") and not each.startswith(_BOTH_SIDES):
                    copts += ["-Xarch_host", each]
                else:
                    host.append(each)
        elif name in _TOOLS:
            copts += [word for each in _split_words(value) for word in [_TOOLS[name], each]]
        elif name == "maxrregcount":
            copts += ["-Xcuda-ptxas", "-maxrregcount=" + value]
        elif value in _STREAMS:
            copts += _STREAMS[value]
        else:
            return [], [], "in copts, \"{}\" is not a default stream. Write legacy or per-thread.".format(value)
    if pending:
        return [], [], "the last of the copts, {}, needs a value.".format(options[-1])
    return copts, host, None
