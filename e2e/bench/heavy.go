package main

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

const cleanCPU = "Clean build, CPU time of all actions"

func threadsFlag(count int) string {
	return fmt.Sprint("--@rules_fatbin//cuda:compile_threads=", count)
}

// heavyWork builds the heavy workload with the rules and with the stock compiler at once, on half the cores each.
func (b *bench) heavyWork() error {
	for _, compiler := range b.compilers {
		t, err := b.newHeavyTrial("heavy", compiler, max(b.jobs/2, 1))
		if err != nil {
			return err
		}
		var ours profile
		var rules errgroup.Group
		rules.Go(func() error {
			ours = t.measure(nil, "all", b.heavyArchs)
			return t.failure
		})
		times, cpu, err := t.stock(heavySources(), b.heavyArchs, t.jobs)
		if err := errors.Join(err, rules.Wait()); err != nil {
			return err
		}
		comparison{
			stock:   map[string]float64{cleanSum: sum(times), cleanCPU: cpu, cleanChain: slices.Max(times)},
			columns: []column{{"rules_fatbin", map[string]float64{cleanSum: ours.total(), cleanCPU: ours.cpu, cleanChain: ours.chain}}},
		}.print("stock "+compiler, []string{cleanSum, cleanCPU, cleanChain})
		fmt.Printf("- By kind of action: %s.\n\n", ours.byMnemonic())
	}
	return nil
}

// threads compiles the source with many kernels, with compile_threads and with the stock compiler in turn.
func (b *bench) threads() error {
	const wall, cpu = "The many-kernel source, one arch, wall", "The same, CPU time"
	for _, compiler := range b.compilers {
		t, err := b.newHeavyTrial("threads", compiler, b.jobs)
		if err != nil {
			return err
		}
		ours := t.measure(nil, manyKernels.name, oneArch, threadsFlag(2))
		times, stockCPU, err := t.stock([]library{manyKernels}, oneArch, 1)
		if err := errors.Join(err, t.failure); err != nil {
			return err
		}
		comparison{
			stock:   map[string]float64{wall: times[0], cpu: stockCPU},
			columns: []column{{"compile_threads = 2", map[string]float64{wall: ours.wall, cpu: ours.cpu}}},
		}.print("stock "+compiler, []string{wall, cpu})
		fmt.Printf("- By kind of action: %s.\n\n", ours.byMnemonic())
	}
	return nil
}
