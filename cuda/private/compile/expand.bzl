"""Expands the options that users write, as cc_library does."""

load("//cuda/private:features.bzl", "NO_COPTS_TOKENIZATION", "is_on")
load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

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
        refuse(ctx, "in {0}, $({1}) is not a Make variable. If it is text, write $$({1}); if a target defines it, add that to toolchains.".format(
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
        refuse(ctx, "in {}, {} has a quote that is not closed. Escape it with a backslash.".format(attribute, repr(text)))
    return words

def expand_options(ctx, attribute):
    """Returns an attribute's options, with locations and Make variables expanded, split into words.

    Args:
      ctx: The rule's context.
      attribute: The attribute's name. A rule that lacks it has no such options.

    Returns:
      A list of strings.
    """
    keep_whole = is_on(ctx, NO_COPTS_TOKENIZATION) and attribute.endswith(("copts", "cxxopts", "conlyopts"))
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
                refuse(ctx, "{} has an empty item. Remove it.".format(attribute))
            defines.extend([text] if len(words) > 1 else words)
    return defines
