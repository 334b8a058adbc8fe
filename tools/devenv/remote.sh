# shellcheck shell=bash
# BuildBox as a remote execution server on a unix socket. Its actions have no network, and a root with g++
# but no CUDA and no clang, so one that uses an undeclared file fails there although Bazel's own sandbox
# lets it pass. That is a check, not a security boundary. Bazel 7 is too old for BuildBox.
#
# A server keeps all that it writes in one directory: pid, socket, log, and its cache in cas/.

: "${cache:?common.sh sets this}"

install_debian_root() { # DIR SUITE PACKAGE...: with all their dependencies
  local root=$1 state=$1.apt
  prepare_apt "$state" "$2" /dev/null
  shift 2
  private_apt "$state" install --yes --download-only --no-install-recommends "$@"
  mkdir -p "$root"/usr/{bin,sbin,lib,lib64} "$root/etc"
  ln -s usr/{bin,sbin,lib,lib64} "$root"
  unpack_debs "$root" "$state"/archives/*.deb
  (cd "$state/archives" && printf '%s\n' *.deb) >"$root/packages"
  rm -rf "$state"
}

# Bazel configures its C++ toolchain from the host, so the worker's g++ is of the host's release.
install_remote_worker() { # DIR
  install_debian_root "$1" host bash coreutils findutils grep sed g++
  ln -sf bash "$1/usr/bin/sh"
  # BuildBox links inputs instead of copying them when its runner is another user.
  echo 'worker:x:1000:1000::/tmp:/bin/sh' >"$1/etc/passwd"
}

# under_own_loader ROOT [MOUNT_POINT] prints a command prefix for the programs of ROOT, which need a newer
# C library than the host's.
under_own_loader() {
  local loaders=("$1"/usr/lib/*-linux-gnu/ld-linux-*.so.[0-9]) loader
  loader=${2:-$1}${loaders[0]#"$1"}
  printf '%q ' "$loader" --library-path "${loader%/*}"
}

# Prints the script through which the server runs each action.
remote_runner() { # STATE BUILDBOX WORKER
  local sandbox=(
    "$2/usr/bin/bwrap" --ro-bind "$3/usr" /usr --ro-bind "$3/etc" /etc --ro-bind "$2" /buildbox
    --symlink usr/bin /bin --symlink usr/sbin /sbin --symlink usr/lib /lib --symlink usr/lib64 /lib64
    --dev /dev --proc /proc --tmpfs /tmp --bind "$1" "$1" --remount-ro /
    --unshare-user --uid 1000 --gid 1000 --unshare-net --unshare-pid --die-with-parent
    --clearenv --setenv PATH /usr/bin
  )
  echo '#!/usr/bin/env bash'
  echo "exec $(under_own_loader "$2") ${sandbox[*]@Q} $(under_own_loader "$2" /buildbox)" \
    '/buildbox/usr/bin/buildbox-run-hosttools --staging-mode=copy-or-link "$@"'
}

# The look at its arguments keeps a stale pid file from naming some other process.
remote_is_running() { # STATE
  [[ -f $1/pid ]] && grep -qszxF -- "--bind=unix:$1/socket" "/proc/$(<"$1/pid")/cmdline"
}

launch_remote() { # STATE
  local state=$1 buildbox worker
  # Debian's stable releases do not have BuildBox yet.
  buildbox=$(provide buildbox install_debian_root forky buildbox)
  worker=$(provide remote-worker install_remote_worker)

  # The worker's files are no part of an action's key, so results from another worker have to go.
  if [[ -f $state/worker-packages ]] && ! cmp -s "$worker/packages" "$state/worker-packages"; then
    rm -rf "$state/cas"
  fi
  cp "$worker/packages" "$state/worker-packages"
  remote_runner "$state" "$buildbox" "$worker" >"$state/runner"
  chmod +x "$state/runner"
  "$state/runner" --capabilities >"$state/log" 2>&1 ||
    die "cannot sandbox the worker, which needs unprivileged user namespaces: $(<"$state/log")"

  mkdir -p "$state/tmp"
  rm -f "$state/socket"
  # The server outlives its caller, so it takes neither the caller's terminal and pipes nor the lock.
  TMPDIR=$state/tmp setsid bash -c "exec $(under_own_loader "$buildbox") \"\$@\"" - "$buildbox/usr/bin/buildbox-casd" \
    --bind="unix:$state/socket" --buildbox-run="$state/runner" --jobs="$(nproc)" --cache-failures=false \
    --quota-high=10G --log-level=warning "$state/cas" </dev/null >"$state/log" 2>&1 8>&- &
  echo $! >"$state/pid"
  for _ in {1..300}; do
    [[ -S $state/socket ]] && return
    kill -0 $! 2>/dev/null || break
    sleep 0.1
  done
  stop_remote "$state"
  die "the server did not start; the end of $state/log is: $(tail -n 5 "$state/log")"
}

# start_remote STATE prints the value for --remote_executor. A server that runs there already is kept.
start_remote() {
  local socket=$1/socket
  grep -qsx 'ID=debian' /etc/os-release || die "the remote execution server is made of Debian's packages, and needs a Debian host"
  (($(printf %s "$socket" | wc -c) < 108)) || die "$socket is too long for a unix socket; name a shorter directory"
  # Bazel reads the endpoint as a URI.
  [[ $1 =~ ^[[:alnum:]/._+@=,~-]+$ ]] || die "'$1' cannot be part of an endpoint; name a directory of letters, digits and ._-"
  mkdir -p "$1"
  {
    flock 8
    remote_is_running "$1" || launch_remote "$1"
  } 8>"$1/lock"
  echo "unix://$socket"
}

stop_remote() { # STATE
  local signal
  for signal in TERM KILL; do
    if remote_is_running "$1"; then kill -s "$signal" "$(<"$1/pid")" || true; fi
    for _ in {1..100}; do
      remote_is_running "$1" || break
      sleep 0.1
    done
  done
  ! remote_is_running "$1" || die "process $(<"$1/pid") does not stop"
  # Without that file, the directory was never a server's.
  if [[ -f $1/worker-packages ]]; then rm -f "$1/pid" "$1/socket"; fi
}
