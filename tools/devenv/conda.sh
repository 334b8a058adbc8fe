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

# conda_add_alone DIR SPEC [FLAGS] installs a package by its URL. That skips the solver, and also its check of the digest.
conda_add_alone() {
  local found url digest
  found=$(mamba search --json --override-channels --channel conda-forge "$2")
  url=$(sed -n 's/^ *"url": "\(.*\)",\?$/\1/p' <<<"$found" | sed -n 1p)
  digest=$(sed -n 's/^ *"sha256": "\(.*\)",\?$/\1/p' <<<"$found" | sed -n 1p)
  mamba install --yes --prefix "$1" "${@:3}" "$url"
  echo "$digest  $(find "$cache/mamba/pkgs" -name "${url##*/}" -print -quit)" | sha256sum --check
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

# Real files for the tests of cuda.library and of the toolkit's programs. They are for various CUDA versions, so the
# solver would refuse to install them together.
install_nvidia_libraries() { # DIR
  local spec
  mkdir "$1"
  for spec in libcudnn{,-dev}=9.12.0.46 nccl=2.27.3.1 libnvshmem{3,-dev}=3.5.19 libnvshmem-static=3.4.5 cuda-compat-impl=595.45.04 \
    cuda-sanitizer-api=13.2.23 cuda-{nvprune,cuxxfilt}=13.2.51; do
    conda_create "$1/one"
    conda_add_alone "$1/one" "$spec" --no-deps
    rm -r "$1/one/conda-meta"
    cp -alf "$1/one/." "$1"
    rm -r "$1/one"
  done
}

conda_tool() { # PACKAGE VERSION: prints the directory of its programs
  local prefix
  prefix=$(provide "$1-$2" conda_create "$1=$2")
  echo "$prefix/bin"
}

# Bazel 8.7.0's package asks for builds of ijar and singlejar that not every mirror has. Only Java rules use those.
install_bazel_8() { # DIR VERSION
  conda_create "$1" openjdk=25 libprotobuf=6.33.5 libgrpc=1.78.1 libabseil=20260107.1 ijar singlejar
  conda_add_alone "$1" "bazel=$2"
}

bazel_prefix() { # VERSION
  case $1 in
    8.7.0) provide "bazel-$1" install_bazel_8 "$1" ;;
    *) provide "bazel-$1" conda_create "bazel=$1" ;;
  esac
}
