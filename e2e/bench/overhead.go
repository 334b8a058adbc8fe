package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

func (b *bench) builderOverhead() error {
	progress("the builder's overhead")
	// Memory comes first: a child's peak starts at this program's own, which reading the logs raises.
	return errors.Join(b.builderMemory(), b.builderTime())
}

// builderMemory runs the builder over a large file.
func (b *bench) builderMemory() error {
	builder := filepath.Join(b.dir, "builder")
	build := command(b.checkout, "go", "build", "-o", builder, "./tools/builder")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	if _, err := timed(build); err != nil {
		return err
	}
	if err := writeFiles(b.dir, map[string]string{"large": ""}); err != nil {
		return err
	}
	const largeMiB = 512
	if err := os.Truncate(filepath.Join(b.dir, "large"), largeMiB<<20); err != nil {
		return err
	}

	embed := command(b.dir, builder, "embed", "--output=large.o", "--cpu=x86_64", "--input=large", "--symbol=large", "--header=large.h")
	if _, err := timed(embed); err != nil {
		return err
	}
	peakKiB := embed.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	fmt.Printf("The builder holds %.0f MB while it writes an object of %d MiB.\n\n", float64(peakKiB)*1024/1e6, largeMiB)
	return nil
}
