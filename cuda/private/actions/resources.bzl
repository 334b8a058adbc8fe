"""The memory and the CPUs that each action declares to Bazel's scheduler. docs/tuning.md describes them for users."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//cuda/private:labels.bzl", "refuse")

visibility("//cuda/...")

_DEFAULT_MEMORY = 1000

# What each kind of action declares, in percent of compile_memory_mb. docs/performance.md has the peaks behind these.
_PERCENT = {
    "CudaAssemble": 50,
    "CudaBundle": 75,
    "CudaCodegen": 100,
    "CudaDeviceLink": 100,
    "CudaHost": 100,
    "CudaNvrtcCheck": 100,
    "CudaParseHeader": 100,
    "CudaPrecompile": 100,
    "CudaTrace": 100,
    "CudaTranslate": 100,
}
_OTHER_PERCENT = 25

# tools/internal/action/threads.go says why.
_MOST_THREADS = 8

# For --split-compile=0. Bazel runs an action alone if it declares more than there is.
_ALL_CORES = 1024

def _asked(ctx, name):
    """Returns the attribute and the flag. Both are 0 where they are not set, or the rule lacks them."""
    flag = getattr(ctx.attr, "_" + name, None)
    return [getattr(ctx.attr, name, 0), flag[BuildSettingInfo].value if flag else 0]

def check_resources(ctx):
    """Refuses a negative amount of memory or number of threads.

    Args:
      ctx: The rule's context.
    """
    for name in ["compile_memory_mb", "compile_threads"]:
        for where, value in zip([name, "--@rules_fatbin//cuda:" + name], _asked(ctx, name)):
            if value < 0:
                refuse(ctx, "{} is {}. Give a positive number.".format(where, value))

def _split_compile(lists, tool):
    """Returns the count of the last --split-compile that reaches the tool, or None."""
    count = None
    for origin, words in lists.items():
        for i, word in enumerate(words):
            before, found, after = word.partition("-split-compile")
            if not found or not before.startswith("-") and before:
                continue
            only_ptxas = origin == "ptxasopts" or "ptxas" in before or i > 0 and words[i - 1] in ("-Xptxas", "--ptxas-options", "-Xcuda-ptxas")
            value = after.removeprefix("=").split(",")[0] or "".join(words[i + 1:i + 2])
            if value.isdigit() and (tool == "ptxas" or not only_ptxas):
                count = int(value) or _ALL_CORES
    return count

def threads_for(ctx, options, tool, adds_option = True):
    """Returns the number of threads that one of NVIDIA's tools will use.

    Args:
      ctx: The rule's context.
      options: The target's options.
      tool: "cicc", "ptxas" or "nvlink".
      adds_option: False if `compile_threads` must not reach this run of the tool.

    Returns:
      An int.
    """
    attribute, flag = _asked(ctx, "compile_threads")
    return _split_compile(options.lists, tool) or (min(attribute or flag or 1, _MOST_THREADS) if adds_option else 1)

def _resource_set(memory, threads):
    # Bazel calls this with the name of its system and the number of inputs. It refuses a closure, and takes a method.
    return {system: {"cpu": threads, "memory": memory} for system in ["freebsd", "linux", "openbsd", "osx", "unknown", "windows"]}.get

# Most actions share one of these.
_DEFAULT_SETS = {(memory, 1): _resource_set(memory, 1) for memory in [_DEFAULT_MEMORY * percent // 100 for percent in _PERCENT.values() + [_OTHER_PERCENT]]}

# A link holds all its inputs at once.
def _link_resources(_os, inputs):
    return {"cpu": 1, "memory": _DEFAULT_MEMORY + 4 * inputs}

def resources(ctx, mnemonic, threads):
    """Returns a struct of an action's `resource_set`, the `memory` in that, and the `setting` of compile_memory_mb.

    Args:
      ctx: The rule's context.
      mnemonic: The action's kind.
      threads: The number of CPUs that it uses.

    Returns:
      The struct. Memory is in megabytes.
    """
    setting = max(_DEFAULT_MEMORY, *_asked(ctx, "compile_memory_mb"))
    memory = setting * _PERCENT.get(mnemonic, _OTHER_PERCENT) // 100
    if mnemonic == "CudaDeviceLink" and (memory, threads) in _DEFAULT_SETS:
        resource_set = _link_resources
    else:
        resource_set = _DEFAULT_SETS.get((memory, threads)) or _resource_set(memory, threads)
    return struct(memory = memory, resource_set = resource_set, setting = setting)
