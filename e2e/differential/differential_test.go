// Package differential gives generated programs to the builder and to the plain compiler, and compares the verdict,
// the PTX, and what each program registers, launches and prints. It needs no Bazel.
package differential

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// An outcome is what became of a program: an error, or all the rest.
type outcome struct {
	Error, Output    string
	PTX, Variables   []string
	Registered, Used []string
}

var (
	// moduleID matches the names into which nvcc puts its id of a source, which is not the builder's.
	moduleID       = regexp.MustCompile(`\d+_(GLOBAL__N_|INTERNAL)_[0-9a-f]+_(\d+_)?s\d_cu(_[0-9a-f]{8}|_main|__Z1KPiPf)?(_\d+(_|\b))?`)
	moduleVariable = regexp.MustCompile(`^(\.visible |\.weak )?\.(const|global) `)
	// firstError leaves out the file, whose spelling depends on how it was forced in.
	firstError = regexp.MustCompile(`(?:\(\d+\)|:\d+:\d+): (?:fatal )?error.*`)
)

func observe(t *testing.T, pair harness.Pair, dir string, objects []string, failure string) outcome {
	t.Helper()
	if failure != "" {
		return outcome{Error: cmp.Or(firstError.FindString(failure), failure)}
	}
	program := dir + "/" + objects[0] + ".program"
	pair.Link(t, dir, append(objects, "-fuse-ld=gold", "-o", program)...)
	recording, plain := pair.Record(t, program), func(text string) string { return moduleID.ReplaceAllString(text, "ID") }
	result := outcome{Output: recording.Output}
	for line := range strings.Lines(harness.Exec(t, dir, pair.Toolkit(t)+"/bin/cuobjdump", "--dump-ptx", program)) {
		// clang writes the variables that host code uses in another order each time that it runs.
		if moduleVariable.MatchString(line) {
			result.Variables = append(result.Variables, plain(line))
		} else if !strings.HasPrefix(line, "identifier = ") {
			result.PTX = append(result.PTX, plain(line))
		}
	}
	for _, symbol := range recording.Symbols() {
		result.Registered = append(result.Registered, plain(fmt.Sprint(symbol)))
	}
	slices.Sort(result.Registered)
	slices.Sort(result.Variables)
	result.Used = []string{plain(fmt.Sprint(recording.Launches)), plain(fmt.Sprint(recording.Uses))}
	if len(result.Registered) == 0 || !slices.ContainsFunc(result.PTX, func(line string) bool { return strings.Contains(line, ".entry") }) {
		t.Fatalf("%s has no kernel to compare", program)
	}
	return result
}

// compilePlainly does what build.compile does, as a user of the compiler would.
func compilePlainly(t *testing.T, pair harness.Pair, dir string, target target, phase, source string) (objects []string, failure string) {
	t.Helper()
	args := slices.Concat([]string{target.standard, "-I."}, target.bazelCopts, target.copts)
	if target.delivery != included {
		args = append(args, "-include", header)
	}
	if pair.Compiler == "nvcc" {
		args = append(args, "--forward-unknown-to-host-compiler", "--extended-lambda", "-ccbin", "/usr/bin/gcc")
		for _, arch := range target.archs {
			args = append(args, fmt.Sprintf("-gencode=arch=compute_%[1]s,code=[sm_%[1]s,compute_%[1]s]", arch))
		}
	} else {
		args = slices.Concat(args, each("--offload-arch=sm_", target.archs...), []string{"--cuda-include-ptx=all", "-Xarch_device", "-O3"})
	}
	object := "out/" + strings.TrimPrefix(source, "p/") + ".plain.o"
	if messages, status := harness.Execute(t, pair.DriverCommand(t, dir, append(args, "-fPIC", phase, source, "-o", object)...)); status != 0 {
		return nil, messages
	}
	return []string{object}, ""
}

// compare returns whether the target's header was precompiled.
func compare(t *testing.T, r *rig, target target) bool {
	t.Helper()
	b := r.newBuild(t, target)
	isPrecompiled := r.pair.Compiler == "clang" && target.delivery == precompiled && !strings.Contains(b.printed, "not precompiled")
	t.Logf("precompiled: %t", isPrecompiled)
	for _, source := range target.sources {
		objects, failure := compilePlainly(t, r.pair, b.root, target, "-c", source)
		want := observe(t, r.pair, b.root, objects, failure)
		objects, failure = b.compile(source)
		got := observe(t, r.pair, b.root, objects, failure)
		// Where both sides have an error, nvcc 12 stops at the host's, and the builder at the device's.
		if r.pair == harness.NVCC12 && want.Error != "" && got.Error != want.Error {
			_, failure = compilePlainly(t, r.pair, b.root, target, "-fatbin", source)
			want.Error = cmp.Or(firstError.FindString(failure), want.Error)
		}
		harness.ExpectEqual(t, source, got, want)
		t.Logf("%s: %s", source, cmp.Or(want.Error, "valid"))
	}
	if t.Failed() {
		t.Log(target)
	}
	return isPrecompiled
}

// Each of these has a shortcut that would get it wrong. A source has the first use of every feature, or the second.
func TestKnownTraps(t *testing.T) {
	rigs := map[harness.Pair]*rig{harness.Clang22CUDA13: newRig(t, harness.Clang22CUDA13), harness.NVCC13: newRig(t, harness.NVCC13)}
	for _, c := range []struct {
		pair          harness.Pair
		how           delivery
		sources       int
		isPrecompiled bool
		features      string
	}{
		{harness.Clang22CUDA13, forced, 1, false, "inline variable, dot dot, aliasing, wrapping"},
		{harness.Clang22CUDA13, precompiled, 1, false, "static variable, constant variable, inline variable, variable template"},
		{harness.Clang22CUDA13, precompiled, 1, false, "inline variable"},
		{harness.Clang22CUDA13, precompiled, 1, true, "probe, counter, lambdas, file names, contraction, open pack"},
		{harness.Clang22CUDA13, precompiled, 1, false, "open push_macro"},
		{harness.Clang22CUDA13, precompiled, 1, true, "host variable"},
		{harness.Clang22CUDA13, precompiled, 1, true, "host member"},
		{harness.Clang22CUDA13, precompiled, 2, true, "device function"},
		{harness.NVCC13, included, 1, false, "undefined macro, variable template, lambdas"},
	} {
		t.Run(c.features, func(t *testing.T) {
			t.Parallel()
			target := newTarget(strings.Split(c.features, ", "), c.how, c.sources, func(source int, uses []use) use { return uses[source] })
			harness.ExpectEqual(t, "the header is precompiled", compare(t, rigs[c.pair], target), c.isPrecompiled)
		})
	}
}

func setting(t *testing.T, name, otherwise string) uint64 {
	t.Helper()
	number, err := strconv.ParseUint(cmp.Or(os.Getenv(name), otherwise), 10, 64)
	if err != nil {
		t.Fatalf("%s must be a number: %v", name, err)
	}
	return number
}

// Each seed is one target. RULES_FATBIN_SEED is the first, and RULES_FATBIN_PROGRAMS says how many programs to compare.
func TestRandomPrograms(t *testing.T) {
	// Most of the shortcuts are clang's.
	pairs := []harness.Pair{harness.Clang22CUDA13, harness.NVCC13, harness.Clang19CUDA12, harness.Clang22CUDA13, harness.NVCC12, harness.Clang22CUDA13}
	first, rigs := setting(t, "RULES_FATBIN_SEED", "0"), map[harness.Pair]*rig{}
	for seed := first; seed < first+setting(t, "RULES_FATBIN_PROGRAMS", "12")/sourcesPerTarget; seed++ {
		pair := pairs[seed%uint64(len(pairs))]
		if rigs[pair] == nil {
			rigs[pair] = newRig(t, pair)
		}
		r := rigs[pair]
		t.Run(fmt.Sprint(seed, "/", pair), func(t *testing.T) {
			t.Parallel()
			compare(t, r, randomTarget(seed))
		})
	}
}
