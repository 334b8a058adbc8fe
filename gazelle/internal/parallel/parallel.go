// Package parallel spreads independent work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do once for every item, and returns when all calls have.
func Each[T any](items []T, do func(T)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for n := taken.Add(1); int(n) <= len(items); n = taken.Add(1) {
				do(items[n-1])
			}
		}()
	}
	workers.Wait()
}
