# shellcheck shell=bash
# clangd, which judges what //tools/compdb writes.

install_debian_clangd() { # DIR MAJOR
  local llvm=$1/usr/lib/llvm-$2 state=$1.apt clang library
  clang=$(dirname "$(clang_path "$2")")
  # LLVM's libraries and headers are those of the clang. apt adds the others that the host lacks.
  unpack_alone "$1" host "clangd-$2"
  prepare_apt "$state" host /var/lib/dpkg/status
  private_apt "$state" install --download-only --no-install-recommends '?name(^libgrpc\+\+[0-9])'
  find "$state/archives" -name '*.deb' | while IFS= read -r deb; do unpack_debs "$1" "$deb"; done
  rm -rf "$state"
  mkdir -p "$llvm/lib"
  ln -sfn "$clang"/../lib/* "$llvm/lib"
  # Those libraries look for one another only in the system's directories.
  library=$1/usr/lib/$(uname -m)-linux-gnu
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$library" "$llvm/bin/clangd" >"$1/clangd"
  chmod +x "$1/clangd"
  "$1/clangd" --version
}

clangd_path() { # MAJOR
  local dir
  if [[ $RULES_FATBIN_REGISTRY == local && ($1 == 19 || $1 == 22) ]]; then
    dir=$(provide "debian-clangd-$1" install_debian_clangd "$1")
  else
    dir=$(conda_tool clang-tools "$1")
  fi
  echo "$dir/clangd"
}
