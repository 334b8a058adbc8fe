# shellcheck shell=bash
# tools/dev remote [start|stop] [DIR]. A new DIR gives a server with an empty cache. To make every action run there:
#
#   tools/dev bazel test --remote_executor="$(tools/dev remote)" --disk_cache= --spawn_strategy=remote //...

: "${checkout:?tools/dev sets this}" "${cache:?common.sh sets this}"
# shellcheck source=tools/devenv/remote.sh
source "$checkout/tools/devenv/remote.sh"

[[ $# -le 2 && ${1:-start} =~ ^(start|stop)$ ]] || die "usage: tools/dev remote [start|stop] [DIR]"
"${1:-start}_remote" "$(realpath -m "${2:-$cache/remote}")"
