"""What the tests of arch lists share."""

load("@bazel_skylib//lib:partial.bzl", "partial")
load("@bazel_skylib//lib:unittest.bzl", "unittest")

visibility("//cuda/...")

def _toolkit(native_archs):
    versions = "75 80 86 87 88 89 90 90a 100 100f 100a 103 103f 103a 110 110f 110a 120 120f 120a 121 121f 121a"
    return struct(
        archs = ["sm_" + version for version in versions.split(" ")],
        default_arch = "sm_75",
        native_archs = native_archs,
        version = "13.0.88",
    )

TOOLKIT = _toolkit(["sm_86", "sm_90"])
TOOLKIT_WITHOUT_GPU = _toolkit([])

def spell(front_ends):
    """Writes front ends as the one arch list, in rules_cuda's grammar, that states everything about them."""
    return ";".join([
        "{}:{}".format(front.virtual, ",".join(
            [real.replace("sm_", "lto_") if front.lto else real for real in front.reals] + ([front.virtual] if front.ptx else []),
        ))
        for front in front_ends
    ])

def suite(name, *tests):
    unittest.suite(name, *[partial.make(test, size = "small") for test in tests])
