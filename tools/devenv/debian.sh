# shellcheck shell=bash
# Debian packages, unpacked into the cache and never installed, so that nothing needs root.

debian_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# The mirror that this machine's apt uses for its own release.
debian_mirror() {
  local mirror
  # shellcheck disable=SC2016 # $(...) is apt's syntax here.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $(debian_release)" | sed -n 1p)
  [[ -n $mirror ]] || die "apt has no source for this Debian release; set RULES_FATBIN_REGISTRY=public"
  echo "$mirror"
}

# private_apt STATE ARGS... runs apt-get with its lists and downloads under STATE.
private_apt() {
  local state=$1
  shift
  apt-get -qq -c "$state/apt.conf" "$@"
}

# prepare_apt STATE SUITE STATUS_FILE [COMPONENT [ARCH]]. SUITE "host" means the machine's own sources.
# Packages that STATUS_FILE lists count as installed.
prepare_apt() {
  local state=$1 suite=$2 status=$3
  need apt-get
  mkdir -p "$state"/{parts,lists/partial,archives/partial}
  cat >"$state/apt.conf" <<END
Dir::State::Lists "$state/lists";
Dir::State::status "$status";
Dir::Cache "$state";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
APT::Sandbox::User "$(id -un)";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
  if [[ $suite != host ]]; then
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $suite ${4:-main}" >"$state/sources.list"
    [[ -z ${5:-} ]] || echo "APT::Architecture \"$5\"; APT::Architectures { \"$5\"; };" >>"$state/apt.conf"
    echo "Dir::Etc::SourceList \"$state/sources.list\"; Dir::Etc::SourceParts \"$state/parts\";" >>"$state/apt.conf"
  fi
  private_apt "$state" --error-on=any update
}

unpack_debs() { # ROOT DEB...
  local root=$1 deb
  shift
  mkdir -p "$root"
  for deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner -C "$root"
  done
}

# unpack_alone ROOT SUITE PACKAGE... leaves the packages' dependencies out.
unpack_alone() {
  local root=$1 state=$1.apt
  prepare_apt "$state" "$2" /dev/null
  shift 2
  (cd "$state/archives" && private_apt "$state" download "$@")
  unpack_debs "$root" "$state"/archives/*.deb
  rm -rf "$state"
}

install_debian_clang() { # DIR MAJOR
  local llvm=$1/usr/lib/llvm-$2 library
  unpack_alone "$1" host "clang-$2" "lld-$2" "libclang-cpp$2" "libllvm$2" "libclang-common-$2-dev" "libclang-rt-$2-dev" \
    libz3-4 libxml2 libedit2
  # The programs look for libraries in ../lib.
  for library in "$1"/usr/lib/*-linux-gnu/*.so*; do
    ln -sfn "$(realpath --relative-to="$llvm/lib" "$library")" "$llvm/lib/${library##*/}"
  done
  "$llvm/bin/clang++" --version
}

# The program with which clang's new offload driver packs device code. Only the tests of cuda_import need it.
install_offload_packager() { # DIR MAJOR
  local clang package=llvm-$2 program=llvm-offload-binary
  (($2 >= 22)) || package=clang-tools-$2 program=clang-offload-packager
  clang=$(clang_path "$2")
  unpack_alone "$1/debs" host "$package"
  mkdir "$1/bin"
  mv "$1/debs/usr/lib/llvm-$2/bin/$program" "$1/bin"
  ln -s "${clang%/bin/*}/lib" "$1/lib"
  rm -rf "$1/debs"
  "$1/bin/$program" --version
}

install_libcxx() { # DIR MAJOR
  unpack_alone "$1" host {libc++,libc++abi,libunwind}-"$2"-dev
}

# A root with Debian's g++ for aarch64, and whatever that needs which the host's own g++ does not.
install_cross_gcc() { # DIR
  local major
  need_system g++
  major=$(g++ -dumpversion)
  unpack_alone "$1" host {gcc,g++,cpp}-"$major"-aarch64-linux-gnu binutils-aarch64-linux-gnu \
    {libc6,libc6-dev,linux-libc-dev,libgcc-s1,"libgcc-$major-dev",libstdc++6,"libstdc++-$major-dev"}-arm64-cross
  ln -s "aarch64-linux-gnu-gcc-$major" "$1/usr/bin/aarch64-linux-gnu-gcc"
  # This linker script names its libraries by where they would be installed.
  sed -i 's,/usr/aarch64-linux-gnu/lib/,,g' "$1/usr/aarch64-linux-gnu/lib/libc.so"
  "$1/usr/bin/aarch64-linux-gnu-gcc" --version
}

# CUDA 12's shared runtime for aarch64, in lib/. Few conda mirrors have packages for another CPU.
install_sbsa_runtime() { # DIR
  prepare_apt "$1/apt" trixie /dev/null non-free arm64
  (cd "$1/apt/archives" && private_apt "$1/apt" download libcudart12:arm64)
  unpack_debs "$1" "$1"/apt/archives/*.deb
  mv "$1/usr/lib/aarch64-linux-gnu" "$1/lib"
  rm -rf "${1:?}"/{apt,usr}
}

clang_path() { # MAJOR
  local dir
  if [[ $RULES_FATBIN_REGISTRY == local && ($1 == 19 || $1 == 22) ]]; then
    dir=$(provide "debian-clang-$1" install_debian_clang "$1")
    echo "$dir/usr/lib/llvm-$1/bin/clang++"
  else
    dir=$(provide "clang-$1" conda_create "clangxx=$1")
    echo "$dir/bin/clang++"
  fi
}
