"""Expands and checks the options that users write, as cc_library does."""

load(":labels.bzl", "refuse")

def tokenize(text):
    """Splits text as a Bourne shell does, with no expansion.

    Args:
      text: One item of an option list.

    Returns:
      The words, or None if a quote is not closed.
    """
    if not [c for c in " \t\"'\\".elems() if c in text]:
        return [text] if text else []
    words, word, started, quote, escaped = [], "", False, "", False
    for c in text.elems():
        if escaped:
            word += c if not quote or c in "\"\\" else "\\" + c
            escaped = False
        elif c == "\\" and quote != "'":
            escaped, started = True, True
        elif c == quote:
            quote = ""
        elif not quote and c in "\"'":
            quote, started = c, True
        elif not quote and c in " \t":
            if started:
                words.append(word)
            word, started = "", False
        else:
            word, started = word + c, True
    if quote or escaped:
        return None
    return words + [word] if started else words

def _expand(ctx, attribute, text):
    if "$" not in text:
        return text
    names = ["additional_compiler_inputs", "additional_linker_inputs", "data"]
    targets = {target.label: target for name in names for target in getattr(ctx.attr, name, [])}
    return ctx.expand_make_variables(attribute, ctx.expand_location(text, targets.values()), {})

def _words(ctx, attribute, text):
    words = tokenize(text)
    if words == None:
        refuse(ctx.label, "in {}, {} has a quote that is not closed. Escape it with a backslash.".format(attribute, repr(text)))
    return words

def expand_options(ctx, attribute):
    """Returns an attribute's options, with locations and Make variables expanded, split into words.

    Args:
      ctx: The rule's context.
      attribute: The attribute's name. A rule that lacks it has no such options.

    Returns:
      A list of strings.
    """
    expanded = [_expand(ctx, attribute, text) for text in getattr(ctx.attr, attribute, [])]
    if "no_copts_tokenization" in ctx.features and attribute.endswith("copts"):
        return expanded
    return [word for text in expanded for word in _words(ctx, attribute, text)]

def expand_defines(ctx, *attributes):
    """Returns the macros of the given attributes. One that cc_library would refuse for its spaces is kept as written.

    Args:
      ctx: The rule's context.
      *attributes: The attributes' names.

    Returns:
      A list of strings.
    """
    defines = []
    for attribute in attributes:
        for text in getattr(ctx.attr, attribute, []):
            text = _expand(ctx, attribute, text)
            words = _words(ctx, attribute, text)
            defines.extend([text] if len(words) > 1 else words)
    return defines

_ARCHS = "Use the archs attribute, or --@rules_fatbin//cuda:archs."
_RDC = "Use the rdc attribute."
_LTO = "Use --@rules_fatbin//cuda:lto, or an lto_ arch in archs."
_MODULE = "Use cuda_module, whose kind attribute chooses the file."
_OUTPUT = "Remove it: the rules choose what each step reads and writes."

_OWNED = {option: advice for advice, options in {
    _ARCHS: "-gencode --generate-code -arch --gpu-architecture -code --gpu-code --gpu-name --offload-arch --cuda-gpu-arch --no-offload-arch --no-cuda-gpu-arch",
    _RDC: "-rdc --relocatable-device-code -dc --device-c -dw --device-w -fgpu-rdc -fno-gpu-rdc -fcuda-rdc --compile-only",
    _LTO: "-dlto --dlink-time-opt -lto --lto -ltoir --ltoir -foffload-lto",
    _MODULE: "-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir --cuda-device-only --offload-device-only",
    _OUTPUT: "-c --compile -E --preprocess -S -M -MM -MD -MMD -MF -o --output-file -cuda --cuda -lib --lib -run --run -link --link " +
             "-dryrun --dryrun --cuda-host-only --offload-host-only -odir --output-directory -keep-dir --keep-dir",
    "Use cuda_device_link.": "-dlink --device-link",
    "nvcc uses the registered C++ toolchain; select another with --extra_toolchains or --repo_env=CC.": "-ccbin --compiler-bindir",
    "Use CUDA_PATH, or the toolkit_path of cuda.toolkit.": "--cuda-path",
    "Use --@rules_fatbin//cuda:runtime.": "-cudart --cudart",
    "Use --@rules_fatbin//cuda:clang_offload_driver.": "--offload-new-driver --no-offload-new-driver",
}.items() for option in options.split(" ")}

def check_options(label, where, options, allowed = []):
    """Refuses the options that the rules must choose.

    Args:
      label: The target.
      where: The attribute or flag that the options come from.
      options: A list of words.
      allowed: Those that mean something else here.

    Returns:
      The options.
    """
    previous = ""
    for option in options:
        name = option.partition("=")[0]
        is_value = previous.startswith("-X") and "=" not in previous
        if name in _OWNED and name not in allowed and not is_value:
            refuse(label, "{} has {}, which the rules set. {}".format(where, option, _OWNED[name]))
        previous = "" if is_value else option
    return options

def take_include_ptx(options):
    """Separates clang's --[no-]cuda-include-ptx=, which the rules carry out for either compiler.

    Args:
      options: A list of words.

    Returns:
      The other options, and the patterns for `include_ptx`.
    """
    others, patterns = [], []
    for option in options:
        name, _, value = option.partition("=")
        if name in ("--cuda-include-ptx", "--no-cuda-include-ptx"):
            patterns.append(("no-" if name.startswith("--no-") else "") + value)
        else:
            others.append(option)
    return others, patterns
