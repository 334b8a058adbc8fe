"""What each action tells Bazel's scheduler. Bazel takes only top-level functions for that, so sizes come in steps."""

visibility("//cuda/...")

# The default figures leave a margin over the peaks in docs/performance.md.
DEFAULT_COMPILER_MEMORY = 1000

def _megabytes(memory):
    return {"cpu": 1, "memory": memory}

def _light(_os, _inputs):
    return _megabytes(250)

# A link holds all its inputs at once.
def _linker(_os, inputs):
    return _megabytes(500 + 4 * inputs)

def _mb_1000(_os, _inputs):
    return _megabytes(1000)

def _mb_1500(_os, _inputs):
    return _megabytes(1500)

def _mb_2000(_os, _inputs):
    return _megabytes(2000)

def _mb_3000(_os, _inputs):
    return _megabytes(3000)

def _mb_4000(_os, _inputs):
    return _megabytes(4000)

def _mb_6000(_os, _inputs):
    return _megabytes(6000)

def _mb_8000(_os, _inputs):
    return _megabytes(8000)

def _mb_12000(_os, _inputs):
    return _megabytes(12000)

def _mb_16000(_os, _inputs):
    return _megabytes(16000)

def _mb_24000(_os, _inputs):
    return _megabytes(24000)

def _mb_32000(_os, _inputs):
    return _megabytes(32000)

def _mb_64000(_os, _inputs):
    return _megabytes(64000)

_STEPS = [
    (1000, _mb_1000),
    (1500, _mb_1500),
    (2000, _mb_2000),
    (3000, _mb_3000),
    (4000, _mb_4000),
    (6000, _mb_6000),
    (8000, _mb_8000),
    (12000, _mb_12000),
    (16000, _mb_16000),
    (24000, _mb_24000),
    (32000, _mb_32000),
    (64000, _mb_64000),
]

MOST_COMPILER_MEMORY = _STEPS[-1][0]

def resources(mnemonic, memory):
    """Returns the `resource_set` of an action. `memory` is None unless it runs a compiler, and is rounded up."""
    if memory:
        return [step for size, step in _STEPS if size >= memory][0]
    return _linker if mnemonic == "CudaDeviceLink" else _light
