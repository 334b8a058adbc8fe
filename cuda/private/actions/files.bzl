"""Where a target's intermediate files go."""

visibility("//cuda/...")

def declare(ctx, path):
    """Declares an intermediate file of the target."""
    return ctx.actions.declare_file("_cuda/{}/{}".format(ctx.label.name, path))

def source_name(source):
    """Returns a source's path, free of any configuration's directory."""
    return "external/" + source.short_path[3:] if source.short_path.startswith("../") else source.short_path

def declare_for(ctx, source, name):
    """Declares an intermediate file of one source. Sources with one base name get separate directories."""
    return declare(ctx, "src/{}/{}".format(source_name(source), name))

def add_source(args, source):
    """Names a source, which with the target's label makes its module id."""
    args.add(source, format = "--source=%s")
    args.add(source_name(source), format = "--source-name=%s")
