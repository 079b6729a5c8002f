// Package parallel shares numbered pieces of work among workers.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do for each index below n, on up to the given number of workers. A worker's
// number lets it keep buffers of its own. After an error no new index starts, and the error of
// the lowest index is returned, so that the outcome does not depend on the workers.
func For(workers, n int, do func(worker, index int) error) error {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		lock     sync.Mutex
		failure  error
		failedAt = n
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
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return failure
}
