"""The two ways in which a target links the device code beneath it.

A program, or a cuda_device_link, seals its closure: it links it, and hides it from whatever is above.
A library only offers a link, to the plain C++ rules that run no code of ours. Bazel runs that link
only if such a rule consumes it, and the host linker takes only the topmost of those that it is offered.
"""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//cuda/private:features.bzl", "VERIFY", "is_on")
load("//cuda/private:labels.bzl", "display", "label_of", "refuse")
load("//cuda/private/actions:bundle.bzl", "bundle")
load("//cuda/private/actions:device_link.bzl", "device_link")
load("//cuda/private/actions:files.bzl", "declare")
load("//cuda/private/actions:glue.bzl", "glue")
load("//cuda/private/actions:plan.bzl", "plan_link")
load("//cuda/private/actions:resources.bzl", "threads_for")
load("//cuda/private/actions:verify.bzl", "verify_link")
load("//cuda/private/compile:options.bzl", "replace")
load("//cuda/private/toolchain:host.bzl", "archive")
load(":device_code.bzl", "NO_DEVICE_CODE", "beneath_offer", "device_code", "files_for", "merge", "seal_of", "shortfalls")
load(":linker_script.bzl", "flags_input")

visibility("//cuda/...")

def device_linkopts(spec):
    """Returns a DeviceCodeInfo with a spec's `device_linkopts` and the files that they may name."""
    if not spec.device_linkopts:
        return NO_DEVICE_CODE
    return device_code(linkopts = [tuple(spec.device_linkopts)], link_inputs = spec.linker_inputs, has_ir = "-dlto" in spec.device_linkopts)

def _archs(options):
    reals = [arch for front in options.front_ends for arch in front.reals]
    return reals, [front.virtual for front in options.front_ends if front.ptx]

def _link(ctx, code, *, toolchain, host, options, directory, errors, offered):
    """Returns what `glue` does, the Files for the `_validation` output group, and those of the linked cubins."""

    # With the flag set, prebuilt code may hold IR even if none of ours does.
    lto = code.has_ir or bool(code.prebuilt and ctx.attr._lto[BuildSettingInfo].value)
    link_step, bundle_step = plan_link(ctx, toolchain = toolchain, host = host, options = options, directory = directory, lto = lto)
    reals, virtuals = _archs(options)
    images, results = [], []

    # The link of a real arch answers for the PTX that it was made from.
    unlinked = [front.virtual for front in options.front_ends if not front.reals]
    for arch in [] if errors else reals + unlinked:
        cubin, result = device_link(
            ctx,
            toolchain = toolchain,
            cpu = host.cpu,
            step = link_step,
            directory = directory,
            code = code,
            arch = arch,
            files = files_for(code, arch),
            lto = lto,
            offered = offered,
            only_ptx = not reals,
            threads = threads_for(ctx, options, "nvlink") if lto and arch in reals else 1,
        )
        images.append((arch, cubin))
        results.append(result)
    fatbin = declare(ctx, directory + "/linked.fatbin")
    bundle(ctx, toolchain = toolchain, step = bundle_step, images = images, output = fatbin)

    checks = []
    if (code.registered or code.registered_in_part) and not errors and is_on(ctx, VERIFY):
        checked = {arch: depset([cubin]) for arch, cubin in images if arch in reals} | {arch: files_for(code, arch) for arch in virtuals}
        checks.append(verify_link(ctx, directory = directory, code = code, images = checked, offered = offered))

    # As a validation, the check of an offer would run that link in every build.
    results += checks if offered else []
    linked = glue(ctx, toolchain = toolchain, host = host, directory = directory, code = code, fatbin = fatbin, results = results, errors = errors, offered = offered)
    return linked, checks, [cubin for arch, cubin in images if arch in reals]

def offer_link(ctx, code, *, has_own_code, toolchain, host, options):
    """Declares the link that a library offers.

    Args:
      ctx: The rule's context.
      code: The DeviceCodeInfo of the library's closure.
      has_own_code: Whether the library has relocatable code itself.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The library's options.

    Returns:
      A list of LinkerInput, and `code` with the offer added.
    """

    # Its dependencies may support more archs than it does.
    options = replace(options, front_ends = options.asked)
    reals, virtuals = _archs(options)
    errors = [group.first_label + problem for group, problem in shortfalls(code, reals + virtuals)]
    pulls = [] if has_own_code else ["__fatbin_offer" + "".join([c if c.isalnum() else "_%x_" % hash(c) for c in label_of(ctx).elems()])]
    code = merge([code, device_code(pulls = pulls)]) if pulls else code
    linked, _, _ = _link(ctx, code, toolchain = toolchain, host = host, options = options, directory = "link", errors = errors[:1], offered = True)
    library = archive(host, ctx.label.name + ".dlink", linked.objects, alwayslink = False)
    file = library.pic_static_library or library.static_library

    # As a flag and not a library, because cc_shared_library takes every object from a direct dependency's libraries.
    as_flag = flags_input(ctx, [file.path], file)

    # And as a library, since cc_static_library and rules_go before 0.61 take no other files. cc_shared_library passes over
    # an owner that is no target. Unless something asks for this link by then, the host linker would take a lower one.
    as_library = cc_common.create_linker_input(
        owner = ctx.label.same_package_label(ctx.label.name + ".dlink"),
        libraries = depset([library]),
        user_link_flags = ["-Wl,-u," + symbol for symbol in pulls],
        additional_inputs = depset([file]),
    )
    return [as_flag, as_library], beneath_offer(code, label_of(ctx), file)

def seal(ctx, code, linking_context, *, toolchain, host, options, directory = "link"):
    """Links all the device code beneath a target.

    Args:
      ctx: The rule's context.
      code: The DeviceCodeInfo of the closure.
      linking_context: The closure's CcLinkingContext.
      toolchain: The CUDA toolchain.
      host: The host toolchain.
      options: The target's options.
      directory: Where the link's files go.

    Returns:
      A struct of `linking_context`, which has this link and none that libraries offer; `code`, a
      DeviceCodeInfo with nothing left to link; `claims`, as `glue` returns it, or None; `checks`, for
      the `_validation` output group; and `cubins`, the list of the linked ones.
    """
    if not code.covers:
        return struct(checks = [], claims = None, code = seal_of(code), cubins = [], linking_context = linking_context)
    sealed = {label: None for label in code.sealed.to_list()}
    reals, virtuals = _archs(options)
    for group, problem in shortfalls(code, reals + virtuals):
        labels = [label for label in group.labels.to_list() if label not in sealed]
        if labels:
            refuse(ctx, " and ".join(labels) + problem)

    offers = {file: None for file in code.offers.to_list()}
    inputs, offerers = [], []
    for linker_input in linking_context.linker_inputs.to_list():
        if linker_input.additional_inputs and linker_input.additional_inputs[0] in offers:
            offerers.append(linker_input.additional_inputs[0].owner)
        else:
            inputs.append(linker_input)
    checks, claims, cubins = [], None, []
    unsealed = {label: None for label in code.covers.to_list() if label not in sealed}
    if unsealed:
        linked, checks, cubins = _link(ctx, code, toolchain = toolchain, host = host, options = options, directory = directory, errors = [], offered = False)
        library = archive(host, "{}.d{}".format(ctx.label.name, directory), linked.objects, alwayslink = True)

        # cc_shared_library takes every object of the nearest targets that own any, which must stay those beneath this one.
        owner = ([label for label in offerers if display(label) in unsealed] + [ctx.label])[0]
        inputs.insert(0, cc_common.create_linker_input(owner = owner, libraries = depset([library])))
        claims = linked.claims
    return struct(
        checks = checks,
        claims = claims,
        code = seal_of(code),
        cubins = cubins,
        linking_context = cc_common.create_linking_context(linker_inputs = depset(inputs, order = "topological")),
    )
