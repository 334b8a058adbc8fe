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

# With what programs need to compile and link device code when they run.
jit_cuda_toolkit() { # VERSION
  provide "cuda-$1-jit" conda_create "cuda-version=$1" "${toolkit_packages[@]}" cuda-nvrtc-dev "libnvjitlink-dev=$1"
}

# conda_overlay DIR SPEC... adds the files of packages that the solver would refuse to install together.
conda_overlay() {
  local dir=$1 spec
  shift
  mkdir -p "$dir"
  for spec; do
    conda_create "$dir/one"
    conda_add_alone "$dir/one" "$spec" --no-deps
    rm -r "$dir/one/conda-meta"
    cp -alf "$dir/one/." "$dir"
    rm -r "$dir/one"
  done
}

# Real files for the tests of cuda.library and of the toolkit's programs.
nvidia_libraries() {
  provide nvidia-libraries conda_overlay libcudnn{,-dev}=9.12.0.46 nccl=2.27.3.1 libnvshmem{3,-dev}=3.5.19 libnvshmem-static=3.4.5 \
    cuda-compat-impl=595.45.04 cuda-sanitizer-api=13.2.23 cuda-{nvprune,cuxxfilt}=13.2.51
}

install_static_toolkit() { # DIR SPEC...
  cp -al "$(cuda_toolkit 12.9)" "$1"
  conda_overlay "$@"
}

# CUDA 12.9 with static libraries, which few mirrors have for that very version. The large ones take 1.3 GB to download.
static_toolkit() { # small|large
  local packages=(libnvjpeg-{dev,static}"=12.3.5.92" libcufile-{dev,static}"=1.13.1.3" cuda-cupti-{dev,static}"=12.8.90"
    libnvfatbin-{dev,static}"=12.4.127" libnvjitlink-{dev,static}"=12.8.93" cuda-nvrtc-{dev,static}"=12.9.86" libcurand-static=10.3.9.90)
  [[ $1 == small ]] || packages+=(libcublas-{dev,static}"=12.8.4.1" libcufft-{dev,static}"=11.3.3.83" libcusolver-{dev,static}"=11.7.3.90"
    libcusparse-{dev,static}"=12.5.8.93" libnpp-{dev,static}"=12.3.3.100")
  provide "static-$1" install_static_toolkit "${packages[@]}"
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
