# shellcheck shell=bash
# Running Bazel with the toolkit, the compilers and the caches set up.

: "${checkout:?tools/dev sets this}" "${cache:?common.sh sets this}"

path_of() { # NAME
  case $1 in
    cuda-[0-9]*-full) full_cuda_toolkit "$(cut -d- -f2 <<<"$1")" ;;
    cuda-[0-9]*-jit) jit_cuda_toolkit "$(cut -d- -f2 <<<"$1")" ;;
    cuda-[0-9]*) cuda_toolkit "${1#cuda-}" ;;
    clangd-[0-9]*) clangd_path "${1#clangd-}" ;;
    clang-[0-9]*) clang_path "${1#clang-}" ;;
    bazel-[0-9]*) bazel_prefix "${1#bazel-}" ;;
    offload-packager-[0-9]*) provide "$1" install_offload_packager "${1##*-}" ;;
    python-[0-9]*) conda_tool python "${1#python-}" ;;
    cmake-[0-9]*) conda_tool cmake "${1#cmake-}" ;;
    libcxx-[0-9]*) provide "$1" install_libcxx "${1#libcxx-}" ;;
    nvidia-libraries) nvidia_libraries ;;
    static-small | static-large) static_toolkit "${1#static-}" ;;
    cudart-sbsa) provide "$1" install_sbsa_runtime ;;
    gcc-aarch64) provide "$1" install_cross_gcc ;;
    *) die "nothing is called '$1'; the names are cuda-VERSION, cuda-VERSION-full, cuda-VERSION-jit, clang-MAJOR, offload-packager-MAJOR," \
      "libcxx-MAJOR, bazel-VERSION, python-VERSION, cmake-VERSION, nvidia-libraries, static-small, static-large, cudart-sbsa and gcc-aarch64" ;;
  esac
}

export_compilers() {
  [[ -n ${CUDA_PATH:-} ]] || CUDA_PATH=$(cuda_toolkit "${RULES_FATBIN_CUDA:-13.0}")
  [[ -n ${CUDA_CLANG_PATH:-} ]] || CUDA_CLANG_PATH=$(clang_path "${RULES_FATBIN_CLANG:-22}")
  export CUDA_PATH CUDA_CLANG_PATH
}

print_env() {
  export_compilers
  printf 'export %s=%q\n' CUDA_PATH "$CUDA_PATH" CUDA_CLANG_PATH "$CUDA_CLANG_PATH" RULES_FATBIN_CACHE "$cache"
  # shellcheck disable=SC2016 # The caller's shell expands $PATH.
  printf 'export PATH=%q:%q:"$PATH"\n' "$checkout/tools/devenv/bin" "$CUDA_PATH/bin"
}

bazelrc_text() { # BAZEL_PREFIX
  local dir registry downloader_flag=downloader_config
  [[ $1 != */bazel-7.* ]] || downloader_flag=experimental_downloader_config
  echo "common --disk_cache='$cache/disk-cache'"
  # Bazel's sandbox has an empty /tmp.
  for dir in "$cache" "$CUDA_PATH" "${CUDA_CLANG_PATH%/bin/*}"; do
    if [[ $dir == /tmp/* && $dir != "$cache"/* && -d $dir ]]; then echo "build --sandbox_add_mount_pair='$dir'"; fi
  done
  [[ $RULES_FATBIN_REGISTRY == local ]] || return 0
  need go
  registry=$(local_registry "$1")
  cat <<END
common --registry='file://$registry'
common --$downloader_flag='$registry/downloader.cfg'
common --lockfile_mode=off
common --noenable_workspace
common --incompatible_autoload_externally=
common --repo_env=GO_REPOSITORY_USE_HOST_CACHE=1
common --repo_env=GOROOT='$(go env GOROOT)'
common --repo_env=GOPROXY='$(go_proxies)'
END
}

# Replaces the calling shell, so that Bazel's output, signals and exit status pass through.
run_bazel() {
  local prefix text rc install_bases
  need_system g++
  prefix=$(bazel_prefix "${RULES_FATBIN_BAZEL:-$(<"$checkout/.bazelversion")}")
  export_compilers
  text=$(bazelrc_text "$prefix")
  rc=$cache/bazelrc-$(cksum <<<"$text" | cut -d' ' -f1)
  if [[ ! -f $rc ]]; then
    echo "$text" >"$rc.$$"
    mv "$rc.$$" "$rc"
  fi
  # conda's `bazel` wrapper forces --batch, and only the install base that it ships has a working process-wrapper.
  install_bases=("$prefix"/share/bazel/install/*/)
  exec "$prefix/bin/bazel-real" --server_javabase="$prefix/lib/jvm" --install_base="${install_bases[0]%/}" \
    --output_user_root="$cache/bazel" --bazelrc="$rc" "$@"
}

# dev_bazel DIR ARGS... is for the other commands, which go on afterwards.
dev_bazel() (
  cd "$1" || exit
  shift
  run_bazel "$@"
)
