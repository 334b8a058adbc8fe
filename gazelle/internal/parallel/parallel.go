// Package parallel spreads independent work over the processors.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls do once for every item, and returns when all calls have.
func Each[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // No call fails.
}
