# shellcheck shell=bash
# What comes from conda-forge: toolkits, Bazel, linters, and clang where Debian's is not used.

: "${cache:?common.sh sets this}"

mamba() {
  need micromamba
  mkdir -p "$cache/mamba"
  # Two installations at once corrupt the package cache.
  MAMBA_ROOT_PREFIX=$cache/mamba CONDA_PKGS_DIRS=$cache/mamba/pkgs flock "$cache/mamba.lock" micromamba "$@"
}

conda_create() { # DIR SPEC...
  mamba create --yes --override-channels --channel conda-forge --prefix "$@"
}

toolkit_packages=(cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl cuda-cuobjdump cuda-nvdisasm
  cuda-driver-dev libcurand-dev)

cuda_toolkit() { # VERSION
  provide "cuda-$1" conda_create "cuda-version=$1" "${toolkit_packages[@]}"
}

# With the libraries that only a few tests link.
full_cuda_toolkit() { # VERSION
  provide "cuda-$1-full" conda_create "cuda-version=$1" "${toolkit_packages[@]}" libcublas-dev cuda-nvrtc-dev cuda-profiler-api
}

conda_tool() { # PACKAGE VERSION: prints the directory of its programs
  local prefix
  prefix=$(provide "$1-$2" conda_create "$1=$2")
  echo "$prefix/bin"
}

# Bazel 8.7.0's package asks for builds of ijar and singlejar that not every mirror has. Only Java rules
# use those, so the package is installed by its URL, which skips the solver and also the digest check.
install_bazel_8() { # DIR VERSION
  local found url digest
  conda_create "$1" openjdk=25 libprotobuf=6.33.5 libgrpc=1.78.1 libabseil=20260107.1 ijar singlejar
  found=$(mamba search --json --override-channels --channel conda-forge "bazel=$2")
  url=$(sed -n 's/^ *"url": "\(.*\)",\?$/\1/p' <<<"$found" | sed -n 1p)
  digest=$(sed -n 's/^ *"sha256": "\(.*\)",\?$/\1/p' <<<"$found" | sed -n 1p)
  mamba install --yes --prefix "$1" "$url"
  echo "$digest  $(find "$cache/mamba/pkgs" -name "${url##*/}" -print -quit)" | sha256sum --check
}

bazel_prefix() { # VERSION
  case $1 in
    8.7.0) provide "bazel-$1" install_bazel_8 "$1" ;;
    *) provide "bazel-$1" conda_create "bazel=$1" ;;
  esac
}
