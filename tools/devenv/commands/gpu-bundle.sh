# shellcheck shell=bash
# tools/dev gpu-bundle builds the self-checking programs into gpu-bundle/, for a GPU host that has no Bazel
# and no toolkit.

: "${checkout:?tools/dev sets this}"
# shellcheck source=tools/devenv/examples.sh
source "$checkout/tools/devenv/examples.sh"

(($# == 0)) || die "gpu-bundle takes no arguments"

bundle=$checkout/gpu-bundle
limit_mib=60

found=$(example_programs)
mapfile -t labels <<<"$found"
rm -rf "$bundle"
mkdir "$bundle"

for compiler in nvcc clang; do
  # compute_90 is PTX only, which makes the driver compile and link the device code when the program starts.
  for archs in sm_90 compute_90; do
    variant=$compiler-$archs
    say "building $variant"
    examples_bazel build --compilation_mode=opt --strip=always --dynamic_mode=off --show_result=0 \
      "--@rules_fatbin//cuda:compiler=$compiler" "--@rules_fatbin//cuda:archs=$archs" \
      --@rules_fatbin//cuda:runtime=@cuda//:cuda_runtime_static "${labels[@]}"
    mkdir "$bundle/$variant"
    for label in "${labels[@]}"; do
      path=$(program_path "$label")
      # The runfiles are the program and whatever it loads.
      cp -rLf "$checkout/examples/bazel-bin/$path.runfiles/_main/." "$bundle/$variant"
      echo "$variant $path" >>"$bundle/programs.txt"
    done
  done
done
chmod -R u+w "$bundle"
# Last, so that a bundle whose build failed cannot be run.
install "$checkout/tools/devenv/run-gpu-bundle.sh" "$bundle/run.sh"

size_mib=$(du -sm --apparent-size "$bundle" | cut -f1)
((size_mib < limit_mib)) || die "$bundle is $size_mib MiB, and must stay under $limit_mib"
say "$bundle has $(wc -l <"$bundle/programs.txt") programs in $size_mib MiB. Copy it to a GPU host and run its run.sh."
