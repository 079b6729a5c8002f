// Package parallel shares numbered pieces of work among workers.
package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls do for each index below n, on up to the given number of workers. A worker's
// number lets it keep buffers of its own. After an error no new index starts, and the error of
// the lowest index is returned, so that the outcome does not depend on the workers.
// A worker's panic is raised again in the caller, which may recover from it.
func For(workers, n int, do func(worker, index int) error) error {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		lock     sync.Mutex
		failure  error
		failedAt = n
		panicked atomic.Pointer[string]
	)
	work := func(worker int) {
		for index := int(next.Add(1) - 1); index < n; index = int(next.Add(1) - 1) {
			if err := do(worker, index); err != nil {
				next.Store(int64(n))
				lock.Lock()
				if index < failedAt {
					failure, failedAt = err, index
				}
				lock.Unlock()
			}
		}
	}
	for worker := 1; worker < min(workers, n); worker++ {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					next.Store(int64(n))
					panicked.Store(new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			work(worker)
		})
	}
	if min(workers, n) > 1 {
		// Go keeps the newest goroutine for this core, and another core sleeps for about 80 µs before it
		// takes that one away. So the newest is one with nothing to do.
		go func() {}()
	}
	func() {
		// The others must have stopped before a panic here reaches the caller.
		defer group.Wait()
		defer next.Store(int64(n))
		work(0)
	}()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return failure
}
