"""cuda_instances: a source for each row of values, from one template."""

load("//cuda/private:labels.bzl", "refuse")
load("//cuda/private/actions:instances.bzl", "write_instances")
load("//cuda/private/toolchain:types.bzl", "TOOLCHAINS", "find_cuda_toolchain")

visibility("//cuda/...")

# A matrix grows as a product, and Bazel would run out of memory long before it could compile so many.
_MOST_ROWS = 100000

_LONGEST_NAME = 100

def _check_rows(ctx, attribute, rows):
    if type(rows) != "list" or not all([type(row) == "dict" for row in rows]):
        refuse(ctx, "{} must be a list of dicts, such as [{{\"T\": \"float\"}}].".format(attribute))
    for row in rows:
        for key, value in row.items():
            if type(value) != "string":
                refuse(ctx, "in {}, the value of {} is {}, which is not a string. Put it in quotes.".format(attribute, key, repr(value)))
    return rows

def _combinations(ctx):
    """Returns each of `rows` with each combination of `matrix`."""
    listed = json.decode(ctx.attr.rows)
    if listed == None and not ctx.attr.matrix:
        refuse(ctx, "it has no values for its template. Give it a matrix, rows, or both.")
    rows = [{}] if listed == None else _check_rows(ctx, "rows", listed)
    for row in rows:
        if sorted(row) != sorted(rows[0]):
            refuse(ctx, "the rows {} and {} have different placeholders. Give every row the same ones.".format(rows[0], row))
    for key, values in ctx.attr.matrix.items():
        if rows and key in rows[0]:
            refuse(ctx, "{} is in both matrix and rows. Remove it from one.".format(key))
        if len(rows) * len(values) > _MOST_ROWS:
            refuse(ctx, "matrix has more than {} combinations. List those that you need in rows.".format(_MOST_ROWS))
        rows = [row | {key: value} for row in rows for value in values]
    return [dict(sorted(row.items())) for row in rows]

def _without_excluded(ctx, rows):
    excluded = {}
    for pattern in _check_rows(ctx, "exclude", json.decode(ctx.attr.exclude)):
        matches = {i: None for i, row in enumerate(rows) if all([row.get(key) == value for key, value in pattern.items()])}
        if rows and not matches:
            refuse(ctx, "exclude has {}, which matches no row. Correct it or remove it.".format(pattern))
        excluded.update(matches)
    return [row for i, row in enumerate(rows) if i not in excluded]

def _file_name(stem, values):
    """Depends on no other row, so that adding one leaves the other files as they are."""
    words = ["".join([c if c.isalnum() else " " for c in value.elems()]).split(" ") for value in values]
    name = "_".join([stem] + [word for value in words for word in value if word])
    if len(name) > _LONGEST_NAME or not all([value.isalnum() for value in values]):
        return "{}-{}".format(name[:_LONGEST_NAME], "%x" % (hash(repr(values)) & 0xffffffff))
    return name

def _cuda_instances_impl(ctx):
    find_cuda_toolchain(ctx)
    stem, _, suffix = ctx.file.template.basename.removesuffix(".in").rpartition(".")
    if suffix not in ("cu", "cc", "cpp", "cxx"):
        stem, suffix = stem or suffix, "cu"
    group_by = json.decode(ctx.attr.group_by)
    if group_by != None and type(group_by) != "list":
        refuse(ctx, "group_by must be a list of placeholders, such as [\"T\"].")

    files, seen = {}, {}
    for row in _without_excluded(ctx, _combinations(ctx)):
        if repr(row) in seen:
            refuse(ctx, "it has the row {} twice, so its functions would be defined twice. Remove one.".format(row))
        seen[repr(row)] = None
        for key in group_by or []:
            if key not in row:
                refuse(ctx, "group_by has {}, which is not among the placeholders: {}.".format(key, ", ".join(row.keys())))
        files.setdefault(_file_name(stem, [row[key] for key in (row if group_by == None else group_by)]), []).append(row)

    # The directory cannot have the target's own name, which a program or a subpackage may want too.
    sources = {ctx.actions.declare_file("{}.instances/{}.{}".format(ctx.label.name, name, suffix)): rows for name, rows in files.items()}
    if sources:
        write_instances(ctx, template = ctx.file.template, sources = sources, group_by = group_by or [])
    return [DefaultInfo(files = depset(sources.keys()))]

# Bazel has no attribute for a list of dicts, so the macro passes JSON.
_cuda_instances = rule(
    implementation = _cuda_instances_impl,
    attrs = {
        "exclude": attr.string(),
        "group_by": attr.string(),
        "matrix": attr.string_list_dict(),
        "rows": attr.string(),
        "template": attr.label(allow_single_file = True, mandatory = True),
        "_enabled": attr.label(default = "//cuda/private:enabled"),
        "_use_auto_exec_groups": attr.bool(default = False),
    },
    toolchains = TOOLCHAINS,
)

def cuda_instances(name, template, matrix = {}, rows = None, exclude = [], group_by = None, **kwargs):
    """Writes a source for each row of values, for the `srcs` of a CUDA rule; see [Template instances](generated-code.md#template-instances).

    Args:
      name: The target's name.
      template: A source in which `@NAME@` stands for a row's value of `NAME`.
      matrix: A dict from each placeholder to the list of its values. Every combination is a row. It may be a `select()`.
      rows: A list of dicts from placeholder to value. With a `matrix`, each is joined with every combination.
      exclude: A list of dicts. A row is left out if it has all the values of one of them.
      group_by: A list of placeholders. Rows that agree on these share a source. Unset, each row has its own.
      **kwargs: The attributes that all rules have, such as `visibility`.
    """
    _cuda_instances(
        name = name,
        template = template,
        matrix = matrix,
        rows = json.encode(rows),
        exclude = json.encode(exclude),
        group_by = json.encode(group_by),
        **kwargs
    )
