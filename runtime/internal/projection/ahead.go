package projection

import (
	"iter"
	"sync"
	"sync/atomic"
)

// demand says who is waiting for a projection, which decides how many cores it may take.
type demand struct {
	// waiters counts all but the follower, and askers the queries among them.
	waiters, askers atomic.Int32
}

// hurried is true of nil, since a fold that is no projection's is made for someone who waits.
func (d *demand) hurried() bool { return d == nil || d.waiters.Load() > 0 }

// ahead makes each value on a goroutine of its own. While someone waits, it does so as
// the one before is in use. Otherwise the two take turns, and leave a core to writers.
func ahead[T any](values iter.Seq2[T, error], d *demand) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
		// awaited means that the maker waits for used.
		awaited bool
	}
	return func(yield func(T, error) bool) {
		results, used, stop := make(chan result), make(chan struct{}, 1), make(chan struct{})
		var maker sync.WaitGroup
		defer maker.Wait()
		defer close(stop)
		maker.Go(func() {
			defer close(results)
			for value, err := range values {
				r := result{value, err, !d.hurried()}
				select {
				case results <- r:
				case <-stop:
					return
				}
				if !r.awaited {
					continue
				}
				select {
				case <-used:
				case <-stop:
					return
				}
			}
		})
		for r := range results {
			if !yield(r.value, r.err) {
				return
			}
			if r.awaited {
				used <- struct{}{}
			}
		}
	}
}
