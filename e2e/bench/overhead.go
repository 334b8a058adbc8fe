package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// firstBuild measures what a new consumer waits for before its first CUDA action. It comes first, while
// the output base is empty.
func (b *bench) firstBuild() error {
	progress("the first build")
	p, err := b.bazel.build("-c", "opt", "//warm")
	if err != nil {
		return err
	}
	goTime, _ := p.sum(func(a timedAction) bool { return strings.HasPrefix(a.mnemonic, "Go") })
	library, _ := p.sum(func(a timedAction) bool { return a.mnemonic == "GoStdlib" || a.mnemonic == "GoToolchainBinaryBuild" })
	fmt.Printf("A first build from source takes %.0f s. Its Go actions take %.0f s, of which %.0f s are Go's standard library and rules_go's own tool.\n\n",
		p.wall, goTime, library)
	return nil
}

// builderOverhead runs the builder around a tool that does nothing, and over a large file.
func (b *bench) builderOverhead() error {
	progress("the builder's overhead")
	builder := filepath.Join(b.dir, "builder")
	build := command(b.checkout, "go", "build", "-o", builder, "./tools/builder")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	if _, err := timed(build); err != nil {
		return err
	}
	if err := writeFiles(b.dir, map[string]string{"empty": "", "large": ""}); err != nil {
		return err
	}
	const largeMiB = 512
	if err := os.Truncate(filepath.Join(b.dir, "large"), largeMiB<<20); err != nil {
		return err
	}

	const runs = 101
	var added []float64
	for range runs {
		alone, err := timed(command(b.dir, "/bin/true"))
		if err != nil {
			return err
		}
		wrapped, err := timed(command(b.dir, builder, "assemble", "--output=checked", "--check-only", "--ptxas=/bin/true", "--step=empty", "--ptx=empty"))
		if err != nil {
			return err
		}
		added = append(added, wrapped-alone)
	}
	slices.Sort(added)

	embed := command(b.dir, builder, "embed", "--output=large.o", "--cpu=x86_64", "--input=large", "--symbol=large", "--header=large.h")
	if _, err := timed(embed); err != nil {
		return err
	}
	peakKiB := embed.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	fmt.Printf("The builder adds %.1f ms to an action (median of %d), and holds %.0f MB while it writes an object of %d MiB.\n\n",
		added[runs/2]*1000, runs, float64(peakKiB)*1024/1e6, largeMiB)
	return nil
}
