package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func compilerFlag(compiler string) string {
	return "--@rules_fatbin//cuda:compiler=" + compiler
}

func archsFlag(versions []string) string {
	return "--@rules_fatbin//cuda:archs=sm_" + strings.Join(versions, ";sm_")
}

// A rulesBuild is the workload in a package of its own. After a failure its steps do nothing.
type rulesBuild struct {
	workspace *workspace
	compiler  string
	directory string
	jobs      int
	seconds   map[string]float64 // By row.
	failure   error
}

func (r *rulesBuild) build(edit map[string]string, args ...string) profile {
	var p profile
	if r.failure == nil {
		r.failure = writeFiles(filepath.Join(r.workspace.dir, r.directory), edit)
	}
	if r.failure == nil {
		flags := []string{"-c", "opt", fmt.Sprint("--jobs=", r.jobs), compilerFlag(r.compiler), archsFlag(archs)}
		p, r.failure = r.workspace.build(append(flags, args...)...)
	}
	return p
}

// warmUp builds the builder, which may come from the disk cache, and fetches the toolkit.
// It leaves the precompiled headers to the clean build, which must pay for them.
func (r *rulesBuild) warmUp() error {
	_, r.failure = timed(r.workspace.command("build", "-c", "opt", "--remote_download_all", "--features=-cuda_precompiled_headers", "//warm"))
	r.build(nil, "--features=-cuda_precompiled_headers", "//warm")
	return r.failure
}

// clean fills in the rows of a clean build, and returns notes on what has no ratio.
func (r *rulesBuild) clean() string {
	files := sourceFiles()
	files["BUILD.bazel"] = bazelFile()
	clean := r.build(files, "//"+r.compiler+"/...")
	small, smallInside := clean.sum(func(a timedAction) bool {
		// They also pay for the shared precompiled headers that they use.
		return strings.Contains(a.target, ":small") || strings.HasSuffix(a.target, ":shared") && !strings.Contains(a.name, ".rdc")
	})
	r.seconds[cleanSum], r.seconds[cleanChain], r.seconds[smallSum] = clean.total(), clean.chain, small
	return fmt.Sprintf("- The clean build by kind of action: %s.\n"+
		"- Setting up sandboxes and hashing outputs take %.2f s of a small source's %.2f s.\n",
		clean.byMnemonic(), (small-smallInside)/smallSources, small/smallSources)
}

// edits does the same for the edits that follow it.
func (r *rulesBuild) edits() string {
	all, heavy := "//"+r.compiler+"/...", "//"+r.compiler+":heavy"
	r.seconds[unusedHeader] = r.build(headerEdit, all).total()
	r.seconds[hostCode] = r.build(hostEdit, all).total()
	rdc := r.build(rdcEdit, all)
	r.seconds[sixthArch] = r.addSixthArch(heavy).total()
	warning := r.build(nil, "--cxxopt=-Wshadow", heavy)

	var targets []string
	for _, action := range rdc.actions {
		targets = append(targets, action.target[strings.LastIndexByte(action.target, ':')+1:])
	}
	slices.Sort(targets)
	return fmt.Sprintf("- A new host warning flag runs %d actions that generate device code.\n"+
		"- An edit to one RDC source runs %d actions, of the targets %s.\n",
		warning.count("CudaCodegen", "CudaAssemble"), len(rdc.actions), strings.Join(slices.Compact(targets), ", "))
}

func (r *rulesBuild) addSixthArch(heavy string) profile {
	last := len(archs) - 1
	r.build(nil, archsFlag(archs[:last]), heavy)
	// Bazel would otherwise find the sixth arch's outputs still in place.
	stale, _ := filepath.Glob(filepath.Join(r.workspace.dir, "bazel-bin", r.compiler, "_cuda/heavy/*/*/*/*_"+archs[last]+".*"))
	for _, path := range stale {
		if r.failure == nil {
			r.failure = os.Remove(path)
		}
	}
	added := r.build(nil, heavy)
	if r.failure == nil && added.count("CudaAssemble") != 1 {
		r.failure = fmt.Errorf("adding an arch ran ptxas %d times", added.count("CudaAssemble"))
	}
	return added
}
