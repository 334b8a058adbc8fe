"""Asks a toolkit's own programs what it is and what it supports."""

load("//cuda/private/archs:names.bzl", "is_version", "sort_key", "suffix_of")

visibility("//cuda/...")

def _version(rctx, nvcc):
    # "Cuda compilation tools, release 13.0, V13.0.88"
    result = rctx.execute([nvcc, "--version"])
    version = result.stdout.rpartition(", V")[2].partition("\n")[0].strip()
    return version if version.replace(".", "").isdigit() else None, result.stderr.strip()

def _archs(rctx, ptxas):
    # nvcc --list-gpu-code leaves out the "a" and "f" archs.
    words = rctx.execute([ptxas, "--help"]).stdout.split("'")
    return sorted({word: None for word in words if word.startswith("sm_") and is_version(word[3:])}, key = sort_key)

def _default_arch(rctx, nvcc, archs):
    for arch in [arch for arch in archs if not suffix_of(arch)]:
        # The warning comes before nvcc looks for a host compiler.
        warnings = rctx.execute([nvcc, "--dryrun", "-cubin", "-arch=" + arch, "-ccbin", "/dev/null", "none.ptx"]).stderr
        if "-Wno-deprecated-gpu-targets" not in warnings:
            return arch
    return archs[0]

def probe(rctx, nvcc, ptxas):
    """Runs nvcc and ptxas.

    Args:
      rctx: The repository rule's context.
      nvcc: The program's path.
      ptxas: The program's path.

    Returns:
      A dict of `version`, `archs` and `default_arch` and None, or None and what went wrong.
    """
    version, complaint = _version(rctx, nvcc)
    if not version:
        return None, "`{} --version` gives no version. {}".format(nvcc, complaint)
    archs = _archs(rctx, ptxas)
    if not archs:
        return None, "`{} --help` lists no GPU architecture.".format(ptxas)
    return {"archs": archs, "default_arch": _default_arch(rctx, nvcc, archs), "version": version}, None
