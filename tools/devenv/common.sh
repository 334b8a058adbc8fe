# shellcheck shell=bash
# Settings and helpers for every part of tools/dev.

: "${checkout:?tools/dev sets this}"
cache=$(realpath -m "${RULES_FATBIN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rules_fatbin}")

say() { echo "tools/dev: $*" >&2; }

die() {
  say "$@"
  exit 1
}

if [[ -z ${RULES_FATBIN_REGISTRY:-} ]]; then
  RULES_FATBIN_REGISTRY=public
  if grep -qsx 'ID=debian' /etc/os-release; then RULES_FATBIN_REGISTRY=local; fi
fi
[[ $RULES_FATBIN_REGISTRY == local || $RULES_FATBIN_REGISTRY == public ]] ||
  die "RULES_FATBIN_REGISTRY is '$RULES_FATBIN_REGISTRY'; set it to local or public"

# need PROGRAM stops, and says how to get PROGRAM, unless it is on PATH.
need() {
  command -v "$1" >/dev/null && return
  case $1 in
    go) die "Go is not on PATH. Install it from https://go.dev/doc/install" ;;
    micromamba) die "micromamba is not on PATH. Install it from https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" ;;
    apt-get) die "apt-get is not on PATH. On a host that is not Debian, set RULES_FATBIN_REGISTRY=public" ;;
    *) die "$1 is not on PATH. Install it with your package manager, for example: sudo apt-get install $1" ;;
  esac
}

# need_system PROGRAM... is for what Bazel takes from the host and so cannot live in the cache.
need_system() {
  local program
  for program; do
    if ! command -v "$program" >/dev/null && [[ $EUID == 0 && $RULES_FATBIN_REGISTRY == local ]]; then
      say "installing $program with apt"
      { apt-get -qq update && apt-get -qq install --no-install-recommends "$program"; } >&2
    fi
    need "$program"
  done
}

# provide NAME INSTALLER [ARGS...] prints $cache/NAME, after `INSTALLER DIR ARGS...` has filled it.
# The stamp is written last, so an interrupted installation starts again, as does one whose recipe changed.
provide() {
  local name=$1 installer=$2 dir=$cache/$1 recipe status
  shift 2
  recipe="$* $(declare -f "$installer" | cksum)"
  if [[ ! -f $dir.stamp || $(<"$dir.stamp") != "$recipe" ]]; then
    mkdir -p "$cache"
    (
      flock 9
      [[ -f $dir.stamp && $(<"$dir.stamp") == "$recipe" ]] && exit
      say "installing $name in $cache"
      rm -rf "$dir.stamp" "$dir"
      # In a condition, bash would ignore errexit for the whole installer.
      set +e
      (
        set -e
        "$installer" "$dir" "$@"
      ) >"$dir.log" 2>&1
      status=$?
      if ((status != 0)); then
        tail -n 20 "$dir.log" >&2
        die "could not install $name; the whole log is $dir.log"
      fi
      echo "$recipe" >"$dir.stamp"
      say "installed $name ($SECONDS s since the start)"
    ) 9>"$dir.lock"
  fi
  echo "$dir"
}
