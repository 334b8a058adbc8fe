# shellcheck shell=bash
# tools/dev release DIR writes the archive that users download: the files that git tracks, and a static
# builder for each CPU. With the same files and the same Go, its bytes are the same.

: "${checkout:?tools/dev sets this}"

(($# == 1)) || die "usage: tools/dev release DIR"
need git
need go
mkdir -p "$1"
destination=$(realpath "$1")
cd "$checkout" || exit

version=$(sed -n '/^module($/,/^)$/s/^ *version = "\(.*\)",$/\1/p' MODULE.bazel)
[[ -n $version ]] || die "MODULE.bazel gives the module no version"
name=rules_fatbin-$version
archive=$destination/rules_fatbin-v$version.tar.gz
git diff --quiet HEAD || say "warning: the archive has changes that are not committed, so do not publish it"

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir "$staging/$name"
git ls-files -z | tar --create --null --files-from=- --ignore-failed-read | tar --extract --directory="$staging/$name"

for pair in x86_64:amd64 aarch64:arm64; do
  say "building the builder for ${pair%:*}"
  # From the copy, so that a file that git does not track cannot enter it.
  CGO_ENABLED=0 GOOS=linux GOARCH=${pair#*:} GOAMD64=v1 GOARM64=v8.0 GOWORK=off go -C "$staging/$name" build \
    -trimpath -buildvcs=false -ldflags='-s -w' -o "cuda/private/prebuilt/builder-linux-${pair%:*}" ./tools/builder
done

tar --create --directory="$staging" --format=gnu --sort=name --mtime=2000-01-01T00:00Z \
  --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX "$name" | gzip --no-name >"$staging/archive"
mv "$staging/archive" "$archive"

say "wrote $archive. Until the registry has it, a module takes it with:"
cat <<END
bazel_dep(name = "rules_fatbin", version = "$version")
archive_override(
    module_name = "rules_fatbin",
    integrity = "sha256-$(sha256sum "$archive" | cut -c1-64 | tr a-f A-F | basenc --base16 --decode | base64)",
    strip_prefix = "$name",
    urls = ["file://$archive"],
)
END
