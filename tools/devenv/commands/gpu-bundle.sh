# shellcheck shell=bash
# tools/dev gpu-bundle builds the examples and the shapes of device link into gpu-bundle/, for a GPU host that has no Bazel
# and no toolkit.

: "${checkout:?tools/dev sets this}" "${cache:?common.sh sets this}"
# shellcheck source=tools/devenv/examples.sh
source "$checkout/tools/devenv/examples.sh"

(($# == 0)) || die "gpu-bundle takes no arguments"

bundle=$checkout/gpu-bundle
limit_mib=60

# add_programs MODULE COMPILER ARCHS OFFLOAD_DRIVER LABEL... builds programs and copies them into the bundle.
add_programs() {
  local module=$1 compiler=$2 archs=$3 driver=$4 label path variant=$2-$3 runtime=cuda_runtime_static
  shift 4
  [[ $driver == old ]] || variant+=-new
  # So both runtimes are tried, and the examples of a variant share one copy.
  [[ $module != "$checkout/examples" ]] || runtime=cuda_runtime
  dev_bazel "$module" build --compilation_mode=opt --linkopt=-s --dynamic_mode=off --show_result=0 \
    --experimental_convenience_symlinks=normal "--@rules_fatbin//cuda:compiler=$compiler" "--@rules_fatbin//cuda:archs=$archs" \
    "--@rules_fatbin//cuda:clang_offload_driver=$driver" "--@rules_fatbin//cuda:runtime=@cuda//:$runtime" "$@"
  mkdir -p "$bundle/$variant"
  for label; do
    path=$(program_path "$label")
    # The runfiles are the program and whatever it loads.
    cp -rLf "$module/bazel-bin/$path.runfiles/_main/." "$bundle/$variant"
    echo "$variant $path" >>"$bundle/programs.txt"
  done
}

shapes_tagged() {
  dev_bazel "$shapes_module" query --ui_event_filters=-info --noshow_progress \
    "attr(tags, '$1(?!-)', kind('^cc_binary rule', //linking:all))"
}

# The shapes are fixtures of the tests, and need a module around them. Its path is fixed, so that Bazel's outputs last.
shapes_module=$cache/gpu-bundle-shapes/$(cksum <<<"$checkout" | cut -d' ' -f1)
mkdir -p "$shapes_module"
rm -rf "$shapes_module/linking"
cp -r "$checkout"/e2e/{workspace/.bazelrc,link/testdata/linking} "$shapes_module"
module_text=$(<"$checkout/e2e/workspace/MODULE.bazel")
echo "${module_text/..\/../"$checkout"}" >"$shapes_module/MODULE.bazel"

found=$(example_programs)
mapfile -t examples <<<"$found"
found=$(shapes_tagged gpu-bundle)
mapfile -t shapes <<<"$found"
found=$(shapes_tagged gpu-bundle-lto)
mapfile -t lto_shapes <<<"$found"
rm -rf "$bundle"

for compiler in nvcc clang; do
  # The second is how most programs meet a newer GPU: the driver compiles and links an older arch's PTX when they start.
  for archs in sm_90 sm_80,compute_80; do
    say "building $compiler-$archs"
    add_programs "$checkout/examples" "$compiler" "$archs" old "${examples[@]}"
  done
  add_programs "$shapes_module" "$compiler" sm_90 old "${shapes[@]}"
  # Each program has its own copy of the runtime, so there is room for only a few shapes as PTX.
  add_programs "$shapes_module" "$compiler" compute_80 old //linking:far
  add_programs "$shapes_module" "$compiler" sm_80,compute_80 old //linking:graph //linking:far
  add_programs "$shapes_module" "$compiler" lto_90 old "${lto_shapes[@]}"
done
add_programs "$shapes_module" clang sm_90 new //linking:graph
add_programs "$shapes_module" nvcc sm_90 old //linking:tail
add_programs "$shapes_module" nvcc compute_80 old //linking:tail
(
  export CUDA_PATH=${CUDA_PATH:-$(jit_cuda_toolkit "${RULES_FATBIN_CUDA:-13.0}")}
  add_programs "$checkout/examples" nvcc sm_90 old //jit:compile //jit:link
  add_programs "$checkout/examples" clang sm_90 old //jit:link
  examples_bazel build --compilation_mode=opt --linkopt=-s --show_result=0 @rules_fatbin//tools/with_gpus
)
install -D -t "$bundle/queue" "$checkout"/{examples/bazel-bin/external/rules_fatbin[+~]/tools/with_gpus/with_gpus,tools/devenv/take-turns.sh}
echo "queue take-turns.sh" >>"$bundle/programs.txt"
chmod -R u+w "$bundle"
# Each is larger than the limit, so the programs use the GPU host's.
find "$bundle" \( -name 'libnvrtc*' -o -name 'libnvJitLink*' \) -delete
# Last, so that a bundle whose build failed cannot be run.
install "$checkout/tools/devenv/run-gpu-bundle.sh" "$bundle/run.sh"

size_mib=$(du -sm --apparent-size "$bundle" | cut -f1)
((size_mib < limit_mib)) || die "$bundle is $size_mib MiB, and must stay under $limit_mib"
say "$bundle has $(wc -l <"$bundle/programs.txt") programs in $size_mib MiB. Copy it to a GPU host and run its run.sh."
