"""Asks which GPUs the machine that runs Bazel has, for `archs = ["native"]`."""

visibility("//cuda/...")

def _host_gpus_impl(rctx):
    archs = {}
    nvidia_smi = rctx.which("nvidia-smi")
    if nvidia_smi:
        for line in rctx.execute([nvidia_smi, "--query-gpu=compute_cap", "--format=csv,noheader"], timeout = 30).stdout.splitlines():
            number = line.strip().replace(".", "")
            if number.isdigit():
                archs["sm_" + number] = None
    rctx.file("gpus.bzl", "NATIVE_ARCHS = {}\n".format(sorted(archs)))
    rctx.file("BUILD.bazel")

host_gpus = repository_rule(implementation = _host_gpus_impl, configure = True, environ = ["PATH"])
