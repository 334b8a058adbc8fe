# shellcheck shell=bash
# tools/dev bench [FLAGS] [PARTS] measures the rules beside the alternatives. `tools/dev bench -h` lists the flags.

: "${checkout:?tools/dev sets this}"

need go
need_system g++
export_compilers
baselines=$(provide bench-baselines conda_create cmake=4 ninja sccache)
cutlass=$(provide cutlass-4.3.5 conda_create cutlass=4.3.5)
cd "$checkout" || exit
CUTLASS_INCLUDE=$cutlass/include PATH=$baselines/bin:$PATH go run ./e2e/bench "$@"
