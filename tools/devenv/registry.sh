# shellcheck shell=bash
# A Bazel registry made from Debian's archive and the Go module proxy, for hosts that cannot reach the
# public one. It has one tree per module, and every version that anything asks for is an alias of that
# tree. So a green build says nothing about the version numbers in MODULE.bazel.

: "${checkout:?tools/dev sets this}"

# The configured proxies without "direct", so that Go never contacts a module's origin.
go_proxies() {
  go env GOPROXY | tr ',|' '\n' | grep -vx direct | paste -sd, || die "GOPROXY names no proxy; set it to one"
}

edit_tree() { # FILE SED-SCRIPT
  local before
  before=$(cksum <"$1")
  sed -i "$2" "$1"
  [[ $(cksum <"$1") != "$before" ]] || die "the edit to $1 no longer applies; update tools/devenv/registry.sh"
}

copy_go_module() { # DEST MODULE@VERSION
  local dir
  dir=$(cd / && go mod download -json "$2" | sed -n 's/^\t"Dir": "\(.*\)",$/\1/p')
  cp -r --no-preserve=mode "$dir" "$1"
  # Module archives drop the executable bit.
  find "$1" \( -name '*.sh' -o -name '*.bash' \) -exec chmod +x {} +
}

install_registry() { # DIR RULES_GO_VERSION GAZELLE_VERSION
  local src=$1/src entry
  need go
  GOPROXY=$(go_proxies)
  export GOPROXY GOTOOLCHAIN=local GOWORK=off GOFLAGS=
  mkdir -p "$src"

  unpack_alone "$1/debs" sid bazel-{features,skylib,platforms,rules-cc,rules-license,rules-shell}
  for entry in bazel_features:tools/features bazel_skylib:tools/skylib platforms:tools/platforms \
    rules_cc:rules/cc rules_license:rules/license rules_shell:rules/shell; do
    cp -a "$1/debs/usr/share/bazel/${entry#*:}" "$src/${entry%:*}"
  done
  rm -rf "$1/debs"
  # Bazel 8 has no native.cc_proto_library, which would break all of defs.bzl.
  sed -i 's/= native\.cc_proto_library/= getattr(native, "cc_proto_library", None)/' "$src/rules_cc/cc/defs.bzl"

  copy_go_module "$src/rules_go" "github.com/bazelbuild/rules_go@v$2"
  # Every SDK that would be downloaded becomes the host's, so that no MODULE.bazel has to say so.
  edit_tree "$src/rules_go/go/private/extensions.bzl" \
    '/^def _download_sdk(/a\    if True:\n        return go_host_sdk_rule(name = name, experiments = download_tag.experiments)'

  copy_go_module "$src/gazelle" "github.com/bazelbuild/bazel-gazelle@v$3"
  # Gazelle bootstraps from vendor/, which module archives drop. Its tests/ would stop `go mod vendor`.
  rm -rf "$src/gazelle/tests"
  (cd "$src/gazelle" && go mod vendor)
  find "$src/gazelle/vendor" \( -name BUILD -o -name BUILD.bazel \) -delete
  # With the output base out of its flags, Go's build cache serves that bootstrap to every workspace.
  edit_tree "$src/gazelle/internal/go_repository_tools.bzl" '/"-asmflags",/d; /"all=-trimpath=/d; s/"-gcflags",/"-trimpath",/'

  # go_deps writes a package_metadata target into every Go module.
  mkdir -p "$src/package_metadata/rules"
  touch "$src/package_metadata/rules/BUILD.bazel"
  echo 'module(name = "package_metadata")' >"$src/package_metadata/MODULE.bazel"
  cat >"$src/package_metadata/rules/package_metadata.bzl" <<'END'
def package_metadata(name, visibility = None, **_kwargs):
    native.filegroup(name = name, applicable_licenses = [], visibility = visibility)
END

  echo '{"module_base_path": "src"}' >"$1/bazel_registry.json"
  echo 'block *' >"$1/downloader.cfg"
  {
    cat "$src"/*/MODULE.bazel
    echo 'bazel_dep(name = "platforms", version = "0.0.7")' # Bazel's built-in local_config_platform asks for it.
  } | declared_deps | register_versions "$1" with-stand-ins
}

# Prints "name version" for each bazel_dep on standard input.
declared_deps() {
  sed 's/#.*//' | tr -d ' \n' | { grep -o 'bazel_dep([^)]*)' || true; } |
    sed -n 's/.*[(,]name="\([^"]*\)".*,version="\([^"]*\)".*/\1 \2/p' | sort -u
}

# register_versions REGISTRY [with-stand-ins] adds an alias for each "name version" on standard input.
# A stand-in is an empty module, for a dependency that only has to resolve.
register_versions() {
  local name version tree dir
  while read -r name version; do
    tree=$1/src/$name dir=$1/modules/$name/$version
    [[ -f $dir/source.json ]] && continue
    if [[ ! -d $tree ]]; then
      [[ -n ${2:-} ]] || continue
      mkdir -p "$tree"
      echo "module(name = \"$name\")" >"$tree/MODULE.bazel"
    fi
    mkdir -p "$dir"
    {
      printf 'module(name = "%s", version = "%s"%s)\n' "$name" "$version" \
        "$(sed -n '/^module($/,/^)$/s/^ *\(repo_name = "[^"]*"\).*/, \1/p' "$tree/MODULE.bazel")"
      sed '/^module(.*)$/d; /^module($/,/^)$/d' "$tree/MODULE.bazel"
    } >"$dir/MODULE.bazel"
    printf '{"type": "local_path", "path": "%s"}\n' "$name" >"$dir/source.json"
  done
}

declared_version() { declared_deps <"$checkout/MODULE.bazel" | sed -n "s/^$1 //p"; }

# local_registry BAZEL_PREFIX prints a registry that serves that Bazel, this checkout and the caller's module.
local_registry() {
  local registry dir=$PWD
  registry=$(provide registry install_registry "$(declared_version rules_go)" "$(declared_version gazelle)")
  cat "$1"/share/bazel/install/*/embedded_tools/MODULE.bazel | declared_deps | register_versions "$registry" with-stand-ins
  while [[ -n $dir && ! -f $dir/MODULE.bazel ]]; do dir=${dir%/*}; done
  cat "$checkout/MODULE.bazel" ${dir:+"$dir/MODULE.bazel"} | declared_deps | register_versions "$registry"
  echo "$registry"
}
