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

def substitute(text, lookup):
    """Replaces each `$(REFERENCE)`, and `$$` by `$`. Any other `$` is text, as in `-Wl,-rpath,$ORIGIN`.

    Args:
      text: One item of an option list.
      lookup: A function from what is between the parentheses to its value.

    Returns:
      The text.
    """
    stretches = []
    for stretch in text.split("$$"):
        pieces = stretch.split("$(")
        for i in range(1, len(pieces)):
            reference, closed, rest = pieces[i].partition(")")
            pieces[i] = lookup(reference) + rest if closed else "$(" + reference
        stretches.append("".join(pieces))
    return "$".join(stretches)

def _lookup(ctx, attribute, reference):
    if " " in reference:
        # Bazel adds srcs and the dependencies by itself.
        names = ["additional_compiler_inputs", "additional_linker_inputs", "data"]
        targets = {target.label: target for name in names for target in getattr(ctx.attr, name, [])}
        return ctx.expand_location("$({})".format(reference), targets.values())
    if reference not in ctx.var:
        refuse(ctx.label, "in {0}, $({1}) is not a Make variable. If it is text, write $$({1}); if a target defines it, add that to toolchains.".format(
            attribute,
            reference,
        ))
    value = ctx.var[reference]
    return ctx.expand_make_variables(attribute, value, {}) if _is_reference(value) else value

def _is_reference(text):
    return text.startswith("$(") and text.find(")") == len(text) - 1

def expand(ctx, attribute, text):
    """Returns one item of an attribute, with locations and Make variables expanded."""
    return substitute(text, lambda reference: _lookup(ctx, attribute, reference)) if "$" in text else text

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
    keep_whole = "no_copts_tokenization" in ctx.features and attribute.endswith(("copts", "cxxopts", "conlyopts"))
    words = []
    for text in getattr(ctx.attr, attribute, []):
        expanded = expand(ctx, attribute, text)
        words += [expanded] if keep_whole and not _is_reference(text) else _words(ctx, attribute, expanded)
    return words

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
            text = expand(ctx, attribute, text)
            words = _words(ctx, attribute, text)
            if words in ([], [""]):
                refuse(ctx.label, "{} has an empty item. Remove it.".format(attribute))
            defines.extend([text] if len(words) > 1 else words)
    return defines

_ARCHS = "Use the archs attribute, or --@rules_fatbin//cuda:archs."
_RDC = "Use the rdc attribute."
_LTO = "Use --@rules_fatbin//cuda:lto, or an lto_ arch in archs."
_MODULE = "Use cuda_module, whose kind attribute chooses the file."
_OUTPUT = "Remove it: the rules choose what each step reads and writes."

# buildifier: disable=unsorted-dict-items
_OWNED = {option: advice for advice, options in {
    _ARCHS: "-gencode --generate-code -arch --gpu-architecture -code --gpu-code --gpu-name --offload-arch --cuda-gpu-arch --no-offload-arch --no-cuda-gpu-arch",
    _RDC: "-rdc --relocatable-device-code -dc --device-c -dw --device-w -fgpu-rdc -fno-gpu-rdc -fcuda-rdc --compile-only",
    _LTO: "-dlto --dlink-time-opt -lto --lto -ltoir --ltoir -foffload-lto",
    _MODULE: "-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir --cuda-device-only --offload-device-only",
    _OUTPUT: "-c --compile -E --preprocess -S -M -MM -MD -MMD -MF -o --output-file -cuda --cuda -lib --lib -run --run -link --link " +
             "-dryrun --dryrun --cuda-host-only --offload-host-only -odir --output-directory",
    "Remove it: each step's files are kept, under bazel-bin/PACKAGE/_cuda/TARGET.": "-keep --keep -keep-dir --keep-dir -save-temps --save-temps",
    "Use cuda_device_link.": "-dlink --device-link",
    "Use device_linkopts, which reach every device link that holds this target.": "-Xnvlink --nvlink-options",
    "Use linkopts.": "-Xlinker --linker-options",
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
        is_value = (previous.startswith("-X") or previous.endswith("-options")) and "=" not in previous
        if name in _OWNED and name not in allowed and not is_value:
            refuse(label, "{} has {}, which the rules set. {}".format(where, option, _OWNED[name]))
        previous = "" if is_value else option
    return options

def preprocessor_options(options):
    """Returns the options that set macros and include directories, which every compiler spells alike.

    Args:
      options: A list of words.

    Returns:
      A list of words.
    """
    names = ("-D", "-U", "-I", "-isystem", "-iquote", "-idirafter")
    return [option for i, option in enumerate(options) if option.startswith(names) or (i > 0 and options[i - 1] in names)]

def take_forced_includes(options):
    """Separates `-include FILE` and `-imacros FILE`.

    Args:
      options: A list of words.

    Returns:
      The other options, and these.
    """
    names = ("-include", "-imacros")
    others, forced = [], []
    for i, option in enumerate(options):
        previous = options[i - 1] if i else ""
        is_forced = (option in names and not previous.startswith("-X")) or (previous in names and len(forced) % 2 == 1)
        (forced if is_forced else others).append(option)
    return others, forced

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
