"""What `gpus` adds to a cuda_test. //tools/with_gpus does the work."""

visibility("//cuda/...")

def _check_number(name, attribute, value, least):
    if type(value) != "int" or value < least:
        fail("//{}:{}: {} is {}. Give a number from {} up, and no select().".format(native.package_name(), name, attribute, repr(value), least))

def with_gpus(name, kwargs, gpus, tests_per_gpu):
    """Returns the attributes of a test that takes its GPUs when it starts.

    Args:
      name: The test's name.
      kwargs: The attributes that the user gave, less the next two.
      gpus: How many GPUs it needs, or None.
      tests_per_gpu: How many such tests may share one, or None.

    Returns:
      A dict.
    """
    if gpus != None:
        _check_number(name, "gpus", gpus, 0)
    if not gpus:
        if tests_per_gpu != None:
            fail("//{}:{}: tests_per_gpu is set, but the test takes no GPU. Add gpus = 1.".format(native.package_name(), name))
        return kwargs
    env = {"RULES_FATBIN_GPUS": str(gpus)}
    if tests_per_gpu != None:
        _check_number(name, "tests_per_gpu", tests_per_gpu, 1)
        env["RULES_FATBIN_TESTS_PER_GPU"] = str(tests_per_gpu)
    own_env = kwargs.get("env") or {}

    # Bazel hides these from a test, which would then take cards that the user or a job scheduler has kept from it.
    inherited = [variable for variable in ["CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES"] if type(own_env) != "dict" or variable not in own_env]
    return kwargs | {
        "deps": (kwargs.get("deps") or []) + [Label("//tools/with_gpus:before_main")],
        "env": own_env | env,
        "env_inherit": (kwargs.get("env_inherit") or []) + inherited,
        "tags": depset(list(kwargs.get("tags") or []) + ["requires-gpu"]).to_list(),
    }
