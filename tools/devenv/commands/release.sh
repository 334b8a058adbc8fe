# shellcheck shell=bash
# tools/dev release DIR [URL] writes the archive that users download: the files that git tracks, and a static
# builder and inspect for each CPU. A second archive has the same files as the module rules_cuda. With the same files
# and the same Go, their bytes are the same. URL is where the archives will be, and must end in the version's tag.

: "${checkout:?tools/dev sets this}"

(($# == 1 || $# == 2)) || die "usage: tools/dev release DIR [URL]"
need git
need go
mkdir -p "$1"
destination=$(realpath "$1")
cd "$checkout" || exit

version=$(sed -n '/^module($/,/^)$/s/^ *version = "\(.*\)",$/\1/p' MODULE.bazel)
[[ -n $version ]] || die "MODULE.bazel gives the module no version"
(($# == 1)) || [[ $2 == */v$version ]] || die "MODULE.bazel has the version $version, so the tag must be v$version and not ${2##*/}"
url=${2:-file://$destination}
name=rules_fatbin-$version
archive=$destination/rules_fatbin-v$version.tar.gz
git diff --quiet HEAD || say "warning: the archive has changes that are not committed, so do not publish it"

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir "$staging/$name"
git ls-files -z | tar --create --null --files-from=- --ignore-failed-read | tar --extract --directory="$staging/$name"

for pair in x86_64:amd64 aarch64:arm64; do
  for tool in builder inspect; do
    say "building $tool for ${pair%:*}"
    # From the copy, so that a file that git does not track cannot enter it.
    CGO_ENABLED=0 GOOS=linux GOARCH=${pair#*:} GOAMD64=v1 GOARM64=v8.0 GOWORK=off go -C "$staging/$name" build \
      -trimpath -buildvcs=false -ldflags='-s -w' -o "cuda/private/prebuilt/$tool-linux-${pair%:*}" "./tools/$tool"
  done
done

# publish MODULE ARCHIVE packs the staged files, and prints how a module takes them.
publish() {
  tar --create --directory="$staging" --format=gnu --sort=name --mtime=2000-01-01T00:00Z \
    --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX "$name" | gzip --no-name >"$staging/archive"
  mv "$staging/archive" "$2"
  cat <<END
bazel_dep(name = "$1", version = "$version")
archive_override(
    module_name = "$1",
    integrity = "sha256-$(sha256sum "$2" | cut -c1-64 | tr a-f A-F | basenc --base16 --decode | base64)",
    strip_prefix = "$name",
    urls = ["$url/${2##*/}"],
)
END
}

say "writing $archive. Until the registry has it, a module takes it with:"
publish rules_fatbin "$archive"

# Standard output stays one piece of a MODULE.bazel, and a module needs only one of the two.
(cd "$staging/$name" && sh tools/as_rules_cuda.sh)
archive=$destination/rules_fatbin-as-rules_cuda-v$version.tar.gz
say "writing $archive. To replace rules_cuda in the whole module graph, write this in place of the above:"
publish rules_cuda "$archive" >&2
