"""CudaInstances: writes sources from a template."""

load(":files.bzl", "declare")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def write_instances(ctx, *, template, sources, group_by):
    """Declares one action for all sources. Those that come out as before are not compiled again.

    Args:
      ctx: The rule's context.
      template: The File.
      sources: A dict from each File to write to its rows, a list of dicts.
      group_by: The placeholders that the template need not use.
    """
    in_repository = template.short_path.split("/", 2)[2] if template.short_path.startswith("../") else template.short_path
    request = declare(ctx, "instances.json")
    ctx.actions.write(request, json.encode(dict(GroupBy = group_by, Path = in_repository, Sources = sources.values())))
    args = builder_args(ctx)
    args.add(template, format = "--template=%s")
    args.add(request, format = "--request=%s")
    args.add_all(sources.keys(), format_each = "--source=%s")
    run_builder(ctx, "instances", args, mnemonic = "CudaInstances", doing = "Writing the instances of " + template.basename, inputs = [template, request], outputs = sources.keys())
